Name:           probesmith
Version:        @VERSION@
Release:        @REVISION@%{?dist}
Summary:        Build Perl and Ruby with static probes, and trace them
License:        BSD-2-Clause
Source0:        @TARBALL@
Source1:        %{name}.rpmlintrc

BuildRequires:  gcc make clang bpftool protobuf-c-compiler systemtap-sdt-devel
BuildRequires:  pkgconfig(cmocka) pkgconfig(json-c) pkgconfig(libbpf) pkgconfig(libdw)
BuildRequires:  pkgconfig(libelf) pkgconfig(libprotobuf-c) pkgconfig(zlib)
Requires:       bash coreutils diffutils findutils gawk tar util-linux-core
# Only building an interpreter needs these.
Recommends:     curl @DEPENDENCIES@
Suggests:       bpftrace rpm-build

%description
probesmith patches Perl and Ruby with USDT probes, builds and packages them,
and proves that the probes fire. It has a tracer of its own, and example
scripts for DTrace, SystemTap and bpftrace.

%prep
%autosetup -n @TOP_FOLDER@

%build
%configure --disable-silent-rules --enable-bpf --docdir=%{_docdir}/%{name}
%make_build

%install
%make_install
rm %{buildroot}%{_docdir}/%{name}/LICENSE
find %{buildroot}%{_datadir}/%{name} -type f -perm -u+x -exec sed -i '1s|/usr/bin/env bash|/usr/bin/bash|' {} +

%check
%make_build check TESTS='$(unit_tests)'

%files
%license LICENSE
%doc %{_docdir}/%{name}/
%{_bindir}/%{name}
%{_datadir}/%{name}/
%{_datadir}/bash-completion/
%{_datadir}/fish/
%{_datadir}/zsh/
%{_mandir}/man1/%{name}.1*

%changelog
* @DATE@ @MAINTAINER@ - @VERSION@-@REVISION@
- Package probesmith @VERSION@

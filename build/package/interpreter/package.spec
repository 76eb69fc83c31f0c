%global private %{_libdir}/%{name}
%global recipe  bash %{SOURCE1}

# The library and the modules are private: they provide nothing to other
# packages, and need no other interpreter.
%global __provides_exclude_from ^%{private}/
%global __provides_exclude [.]debug[(]
%global __requires_exclude ^(perl|ruby|libperl|libruby|%{private}/)

Name:           @PACKAGE@
Version:        @RELEASE@
Release:        @KIT_VERSION@.@REVISION@%{?dist}
Summary:        @LANGUAGE@ with static probes for tracing
License:        @LICENSE@
URL:            @HOMEPAGE@
Source0:        @TARBALL@
Source1:        recipe
Source2:        tapset.stp.in
Source3:        %{name}.1
Source4:        LICENSE.probesmith
Source5:        %{name}.rpmlintrc
@PATCHES@

BuildRequires:  gcc make binutils
BuildRequires:  @DEPENDENCIES@
Suggests:       probesmith

%description
@LANGUAGE@ @RELEASE@ with the USDT probes of probesmith, for bpftrace, SystemTap and
probesmith's own tracer. It installs beside the system's @LANGUAGE@, and has
@FIXES@.

%package devel
Summary:        Headers for building extensions for @PACKAGE@
Requires:       %{name}%{?_isa} = %{version}-%{release}
%if 0%{?fedora} || 0%{?rhel}
# The compiler flags that the interpreter recorded name its files.
Requires:       redhat-rpm-config
%endif

%description devel
The headers that compiling an extension for @PACKAGE@ needs.

%prep
%autosetup -p1 -n @TOP_FOLDER@
cp -p %{SOURCE4} .

%build
%set_build_flags
%{recipe} configure %{private}
%{recipe} make %{private} %{?_smp_mflags}

%install
%set_build_flags
%{recipe} install %{private} %{buildroot}
install -Dpm 644 %{SOURCE3} %{buildroot}%{_mandir}/man1/%{name}.1
(cd %{buildroot}%{private} && printf '%{private}/%%s\n' @DEVELOPMENT_FILES@) >devel.files
sed 's/^/%%exclude /' devel.files >runtime.files

%check
%{recipe} check-stripped %{private} %{buildroot}
%{recipe} test %{private}

%files -f runtime.files
%license LICENSE.probesmith @LICENSE_FILES@
%{_bindir}/%{name}
%{_mandir}/man1/%{name}.1*
%{private}/

%files devel -f devel.files

%changelog
* @DATE@ @MAINTAINER@ - @RELEASE@-@KIT_VERSION@.@REVISION@
- Package @LANGUAGE@ @RELEASE@ with the probes of probesmith @KIT_VERSION@
- It has @FIXES@

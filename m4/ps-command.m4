dnl The libraries and tools that src/ needs.
AC_DEFUN([PS_COMMAND_DEPENDENCIES], [
PKG_CHECK_MODULES([LIBELF], [libelf], [],
	[AC_MSG_ERROR([libelf is missing: install libelf-dev (Debian) or elfutils-libelf-devel (Fedora)])])
PKG_CHECK_EXISTS([zlib], [],
	[AC_MSG_ERROR([zlib is missing: install zlib1g-dev (Debian) or zlib-devel (Fedora)])])
dnl Recordings are read with both.
PKG_CHECK_MODULES([JSON_C], [json-c >= 0.14 zlib], [],
	[AC_MSG_ERROR([json-c 0.14 or later is missing: install libjson-c-dev (Debian) or json-c-devel (Fedora)])])
PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes],
	[have_cmocka=no
	 AS_IF([test "x$CI" = xtrue], [AC_MSG_ERROR([cmocka is missing: install libcmocka-dev])])
	 AC_MSG_WARN([cmocka is missing, so make check leaves out the unit tests])])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])
AC_SEARCH_LIBS([log], [m])
PS_PPROF
PS_LIBDW
PS_BPF
PS_METER
])

AC_DEFUN([PS_METER], [
AC_REQUIRE([AC_CANONICAL_HOST])
AS_CASE([$host_os], [linux*], [ps_meter=yes
	AC_DEFINE([HAVE_METER], [1], [Define to build the commands that trace.])],
	[AC_MSG_WARN([leaving out calls and cache, which need Linux])])
AM_CONDITIONAL([HAVE_METER], [test "$ps_meter" = yes])
])

AC_DEFUN([PS_PPROF], [
AC_ARG_VAR([PROTOC_C], [protobuf-c's compiler])
AC_PATH_PROG([PROTOC_C], [protoc-c])
PKG_CHECK_MODULES([PPROF], [libprotobuf-c], [], [PROTOC_C=])
AS_IF([test -n "$PROTOC_C"], [AC_DEFINE([HAVE_PPROF], [1], [Define to write pprof's format.])],
	[PPROF_LIBS=
	 AC_MSG_WARN([leaving out pprof, which needs libprotobuf-c-dev and protobuf-c-compiler])])
AM_CONDITIONAL([HAVE_PPROF], [test -n "$PROTOC_C"])
])

dnl Deriving a stock interpreter's layout needs libdw, and a confined child.
AC_DEFUN([PS_LIBDW], [
AC_REQUIRE([AC_CANONICAL_HOST])
PKG_CHECK_MODULES([LIBDW], [libdw], [ps_libdw=yes], [ps_libdw=no])
AS_CASE([$ps_libdw-$host], [yes-x86_64-*linux* | yes-aarch64-*linux*],
	[AC_DEFINE([HAVE_LIBDW], [1], [Define to derive the layouts of stock interpreters.])],
	[LIBDW_LIBS=
	 AC_MSG_WARN([leaving out stock interpreters' layouts, which need libdw-dev, and Linux on x86-64 or AArch64])])
AM_CONDITIONAL([HAVE_LIBDW], [test -n "$LIBDW_LIBS"])
])

dnl Tracing with probes needs libbpf and libdw to run, and clang and bpftool to build.
AC_DEFUN([PS_BPF], [
AC_REQUIRE([AC_CANONICAL_HOST])
AC_ARG_ENABLE([bpf],
	[AS_HELP_STRING([--disable-bpf], [leave out flow and faults, and count only with the meter])])
AC_ARG_VAR([CLANG], [the compiler for BPF programs])
AC_ARG_VAR([BPFTOOL], [the program that makes BPF skeletons])

ps_bpf_lacks=
AS_IF([test "x$enable_bpf" = xno], [ps_bpf_lacks=" --enable-bpf"], [
	AS_CASE([$host],
		[x86_64-*linux* | aarch64-*linux*], [],
		[ps_bpf_lacks=" Linux on x86-64 or AArch64,"])
	PKG_CHECK_MODULES([LIBBPF], [libbpf >= 1.0], [], [ps_bpf_lacks="$ps_bpf_lacks libbpf-dev"])
	AS_IF([test "$ps_libdw" = no], [ps_bpf_lacks="$ps_bpf_lacks libdw-dev"])
	AC_PATH_PROG([CLANG], [clang], [false])
	AC_PATH_PROG([BPFTOOL], [bpftool], [false], [$PATH:/usr/sbin:/sbin])
	AS_IF([echo 'int x;' | $CLANG -target bpf -x c -c -o conftest.o - 2>&AS_MESSAGE_LOG_FD], [],
		[ps_bpf_lacks="$ps_bpf_lacks clang"])
	AS_IF([$BPFTOOL version >&AS_MESSAGE_LOG_FD 2>&1], [], [ps_bpf_lacks="$ps_bpf_lacks bpftool"])
])

AS_IF([test -z "$ps_bpf_lacks"], [
	AC_DEFINE([HAVE_BPF], [1], [Define to trace with probes.])
	dnl For the BPF target clang does not look where Debian keeps <asm/types.h>.
	ps_multiarch=`$CC -print-multiarch 2>/dev/null`
	AS_IF([test -n "$ps_multiarch"], [BPF_CPPFLAGS="-idirafter /usr/include/$ps_multiarch"])
	BPF_CPPFLAGS="$BPF_CPPFLAGS -DPS_ARCH_$host_cpu"
], [
	LIBBPF_LIBS=
	AS_IF([test "x$enable_bpf" = xyes], [AC_MSG_ERROR([--enable-bpf needs:$ps_bpf_lacks])])
])
AC_CONFIG_COMMANDS_POST([AS_IF([test -n "$ps_bpf_lacks"], [
	AC_MSG_WARN([leaving out flow, faults and --via probes; verify will check presence only])
	AC_MSG_WARN([to trace with probes, this build needs:$ps_bpf_lacks])])])
AC_SUBST([BPF_CPPFLAGS])
AM_CONDITIONAL([HAVE_BPF], [test -z "$ps_bpf_lacks"])
])

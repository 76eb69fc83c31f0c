AC_PREREQ([2.69])
AC_INIT([probesmith], [0.2.0])
AC_CONFIG_SRCDIR([build/harness])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AC_REQUIRE_AUX_FILE([tap-driver.sh])

AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar no-dist-gzip dist-xz -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AC_PROG_AWK
AM_PROG_AR
LT_INIT([disable-shared])
PKG_PROG_PKG_CONFIG

AC_ARG_ENABLE([werror],
	[AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
WARN_CFLAGS="-Wall -Wextra"
AS_IF([test "x$enable_werror" = xyes], [WARN_CFLAGS="$WARN_CFLAGS -Werror"])
AC_SUBST([WARN_CFLAGS])

AC_PATH_PROG([BATS], [bats], [bats])
AC_PATH_PROG([PERL], [perl], [perl])

PS_COMMAND_DEPENDENCIES

dnl A probesmith that finds this file beside it runs from the source tree.
AC_CONFIG_COMMANDS([probesmith-uninstalled],
	[printf '%s\n' "$ac_abs_top_srcdir" >probesmith-uninstalled])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT

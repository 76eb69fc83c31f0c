#!/bin/sh
# extension PERL: compile an XS module, install it in a scratch folder, and call it.
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

cat >Twice.xs <<'END'
#include "EXTERN.h"
#include "perl.h"
#include "XSUB.h"

MODULE = Twice PACKAGE = Twice
PROTOTYPES: DISABLE

int
twice(int n)
  CODE:
    RETVAL = 2 * n;
  OUTPUT:
    RETVAL
END
echo 'package Twice; require XSLoader; XSLoader::load(); 1;' >Twice.pm
echo 'use ExtUtils::MakeMaker; WriteMakefile(NAME => "Twice");' >Makefile.PL

"$1" Makefile.PL INSTALL_BASE="$scratch/installed"
make install
test "$("$1" -Iinstalled/lib/perl5 -MTwice -e 'print Twice::twice(21)')" = 42

#!/bin/sh
# extension RUBY: build a gem with a C extension, install it in a scratch folder, and call it.
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

cat >twice.c <<'END'
#include <ruby.h>

static VALUE twice(VALUE self, VALUE n) { return INT2NUM(2 * NUM2INT(n)); }

void Init_twice(void) { rb_define_global_function("twice", twice, 1); }
END
echo 'require "mkmf"; create_makefile "twice"' >extconf.rb
cat >twice.gemspec <<'END'
Gem::Specification.new("twice", "1.0") do |s|
  s.summary = s.author = "test"
  s.files = ["twice.c"]
  s.extensions = ["extconf.rb"]
end
END

gem=$("$1" -e 'print RbConfig::CONFIG["bindir"]')/gem
export GEM_HOME="$scratch/installed"
"$gem" build --silent twice.gemspec
"$gem" install --local --no-document twice-1.0.gem
test "$("$1" -rtwice -e 'print twice(21)')" = 42

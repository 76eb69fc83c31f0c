# libruby is private, although its folder is called lib: programs find it by an rpath, not through ldconfig.
addFilter(r" (library-without-ldconfig-post(in|un)|rpath-in-buildconfig|non-versioned-file-in-library-package) ")
# As on Fedora, the linker writes only the GNU hash table.
addFilter(r" missing-hash-section ")
# Bundler's templates for scripts, which ERB fills in.
addFilter(r" non-executable-script .*/bundler/templates/")

nobase_dist_pkgdata_SCRIPTS += completion/candidates
EXTRA_DIST += completion/probesmith.bash completion/probesmith.fish completion/probesmith.zsh

# Debian's packages should set zshcompletiondir to $(datadir)/zsh/vendor-completions.
bashcompletiondir = $(datadir)/bash-completion/completions
fishcompletiondir = $(datadir)/fish/vendor_completions.d
zshcompletiondir = $(datadir)/zsh/site-functions

# Each shell finds its file by the name.
bashcompletion_DATA = completion/bash/probesmith
fishcompletion_DATA = completion/probesmith.fish
zshcompletion_DATA = completion/zsh/_probesmith
CLEANFILES += $(bashcompletion_DATA) $(zshcompletion_DATA)

completion/bash/probesmith: completion/probesmith.bash
	$(AM_V_GEN)$(MKDIR_P) $(@D) && cp -f $< $@
completion/zsh/_probesmith: completion/probesmith.zsh
	$(AM_V_GEN)$(MKDIR_P) $(@D) && cp -f $< $@

QUICK_TESTS += tests/stack/completion.bats
EXTRA_DIST += tests/stack/completion.bats tests/stack/type-into

lint: lint-completion
lint-completion:
	$(AM_V_GEN)cd $(top_srcdir)/completion && shellcheck candidates probesmith.bash

.PHONY: lint-completion

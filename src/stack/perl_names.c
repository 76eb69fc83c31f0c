/* The names of Perl's subs, packages and files. */
#include "stack/perl.h"

#include <string.h>

static uint64_t type_of(const struct ps_perl_data *perl, uint64_t sv)
{
	return PERL_PEEK(sv, sv_flags) & perl->layout->svt_mask;
}

uint64_t ps_perl_body(const struct ps_perl_data *perl, uint64_t sv, uint64_t type, uint64_t other)
{
	uint64_t found = type_of(perl, sv);

	ps_expect(perl->memory, found == type || found == other, PS_FAULT_DAMAGED);
	return PERL_PEEK(sv, sv_any);
}

/* A key is followed by a NUL, and then by its flags. */
char *ps_perl_hek(const struct ps_perl_data *perl, uint64_t hek)
{
	if (!hek)
		return ps_strdup("__ANON__");

	uint64_t key = hek + perl->layout->hek_key, length = PERL_PEEK(hek, hek_length);

	ps_expect(perl->memory, !ps_peek_integer(perl->memory, key + length, 1), PS_FAULT_DAMAGED);

	uint64_t flags = ps_peek_integer(perl->memory, key + length + 1, 1);

	return ps_peek_text(perl->memory, key, length, !(flags & perl->layout->hekf_utf8));
}

/* HvNAME_HEK() */
static uint64_t stash_name(const struct ps_perl_data *perl, uint64_t stash)
{
	const struct ps_perl_layout *layout = perl->layout;

	if (!stash || type_of(perl, stash) != layout->svt_hv ||
	    !(PERL_PEEK(stash, sv_flags) & layout->hvf_aux))
		return 0;

	uint64_t body = PERL_PEEK(stash, sv_any);
	uint64_t aux = layout->hv_aux
			       ? body + layout->hv_aux
			       : PERL_PEEK(stash, sv_u) + (PERL_PEEK(body, hv_max) + 1) * PS_WORD;
	uint64_t name = PERL_PEEK(aux, aux_name);

	return name && PERL_PEEK(aux, aux_name_count) ? ps_peek_word(perl->memory, name) : name;
}

static uint64_t glob_body(const struct ps_perl_data *perl, uint64_t gv)
{
	return ps_perl_body(perl, gv, perl->layout->svt_gv, perl->layout->svt_lv);
}

static uint64_t effective_glob(const struct ps_perl_data *perl, uint64_t gv)
{
	uint64_t gp = glob_body(perl, gv) ? PERL_PEEK(gv, sv_u) : 0;
	uint64_t effective = gp ? PERL_PEEK(gp, gp_egv) : 0;

	return effective ? effective : gv;
}

void ps_perl_name(const struct ps_perl_data *perl, uint64_t cv, struct ps_spot *spot)
{
	const struct ps_perl_layout *layout = perl->layout;
	/* A context lets go of its sub before it is popped, and that can run destructors. */
	uint64_t body = cv ? ps_perl_body(perl, cv, layout->svt_cv, layout->svt_fm) : 0;
	uint64_t hek = body ? PERL_PEEK(body, cv_name) : 0;

	if (!hek) {
		spot->function.label = ps_strdup("(unknown)");
		return;
	}

	uint64_t flags = PERL_PEEK(body, cv_flags), stash = PERL_PEEK(body, cv_stash);

	if (!(flags & layout->cvf_named)) {
		uint64_t glob = glob_body(perl, effective_glob(perl, hek));

		hek = PERL_PEEK(glob, gv_name);
		if (!(flags & layout->cvf_lexical))
			stash = PERL_PEEK(glob, gv_stash);
	}

	struct ps_function *function = &spot->function;
	uint64_t cop = flags & layout->cvf_xsub ? 0 : ps_perl_first_cop(perl, body);

	function->language = PS_IN_PERL;
	function->native = flags & layout->cvf_xsub;
	function->name = ps_perl_hek(perl, hek);
	function->package = ps_perl_hek(perl, stash_name(perl, stash));
	function->label = flags & layout->cvf_lexical
				  ? ps_strdup(function->name)
				  : ps_format("%s::%s", function->package, function->name);
	function->file = cop ? ps_perl_file(perl, cop) : ps_strdup("");
	function->line = cop ? (int64_t)PERL_PEEK(cop, cop_line) : 0;
	spot->is_call = !function->native;
}

char *ps_perl_file(const struct ps_perl_data *perl, uint64_t cop)
{
	if (perl->layout->cop_file.size) {
		uint64_t file = PERL_PEEK(cop, cop_file);

		return file ? ps_peek_c_string(perl->memory, file) : ps_strdup("");
	}

	/* Without threads, a file is the glob named "_<FILE". */
	uint64_t gv = PERL_PEEK(cop, cop_filegv);

	if (!gv)
		return ps_strdup("");
	return ps_peek_c_string(perl->memory, PERL_PEEK(glob_body(perl, gv), gv_name) +
						      perl->layout->hek_key + strlen("_<"));
}

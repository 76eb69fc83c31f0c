#include "session/metering.h"

/* How often to look at a meter that is not mapped, and at one that has its ticket but is silent. */
#define GLANCE_NS 20000000ULL
#define LOOK_NS 1000000000ULL

static bool take_news(pid_t pid, enum meter_occasion occasion, void *context)
{
	struct ps_family *family = context;

	if (occasion == METER_EXEC) {
		family->unseen += ps_family_is_polling(family);
		return false;
	}

	struct ps_member *member = ps_family_member(family, pid);

	/* Probes outlive an exec, and must not count beside a meter that then starts by itself. */
	for (size_t i = 0; i < member->arm_count; i++)
		if (member->arms[i].known->metered && member->arms[i].links.count)
			return false;
	member->joined = family->joined = true;
	member->starts += occasion == METER_STARTED;
	ps_catalog_use(family->catalog, PS_VIA_METER);
	return true;
}

static void fall_back(struct ps_family *family, struct ps_member *member, struct ps_arm *arm,
		      enum ps_ring result, int error)
{
	struct ps_catalog *catalog = family->catalog;
	PS_AUTO_FREE char *sentence = ps_ring_sentence(result, member->pid, error);
	bool can_probe = catalog->via == PS_VIA_EITHER && !catalog->obstacle;

	if (!family->warned)
		ps_say("%s%s", sentence, can_probe ? "; falling back on probes" : "");
	family->warned = true;
	arm->metered = false;
	arm->failed = !can_probe;
	member->loads -= member->loads > member->starts;
	member->rung = false;
	if (can_probe)
		ps_member_probe(member, arm, catalog);
	/* Whatever it has done since it turned the ticket down is lost. */
	if (arm->mapped)
		ps_family_account(family, arm, result == PS_RING_REFUSED ? 0 : arm->since_ns);
}

bool ps_metering_offer(struct ps_family *family, struct ps_member *member, struct ps_arm *arm)
{
	struct ps_meter *meter = family->catalog->meter;
	int error = 0;

	if (!arm->metered || ps_meter_is_counting(meter, member->pid))
		return false;

	enum ps_ring result = ps_meter_ring(meter, &arm->known->mailbox, member->pid, &error);

	arm->next_look_ns = ps_now_ns() + (result == PS_RING_UNMAPPED ? GLANCE_NS : LOOK_NS);
	if (result == PS_RING_RUNG) {
		arm->armed_ns = ps_now_ns();
		member->rung = true;
		ps_catalog_use(family->catalog, PS_VIA_METER);
		/* This is how an exec shows to a tracer that is not told of it. */
		if (family->started_ns && ps_family_is_polling(family))
			member->loads =
				(member->loads > member->starts ? member->loads : member->starts) +
				1;
	} else if (result == PS_RING_DENIED && family->is_command) {
		/* It needs no help from us if it has the ticket in its environment. */
		arm->next_look_ns = UINT64_MAX;
	} else if (result >= PS_RING_REFUSED) {
		fall_back(family, member, arm, result, error);
	}
	return result == PS_RING_UNMAPPED;
}

void ps_metering_update(struct ps_family *family, bool now)
{
	if (!family->catalog->meter)
		return;
	ps_meter_update(family->catalog->meter, take_news, family);

	uint64_t time = ps_now_ns();

	for (struct ps_member *member = family->members; member; member = member->next) {
		for (size_t i = 0; i < member->arm_count && !member->stepping; i++) {
			struct ps_arm *arm = &member->arms[i];

			if (!arm->mapped || !arm->metered || (!now && time < arm->next_look_ns))
				continue;
			arm->next_look_ns = time + GLANCE_NS;
			ps_metering_offer(family, member, arm);
		}
	}
}

/* One that has ended without a word may have turned its ticket down; that can no longer be seen. */
void ps_metering_settle(struct ps_family *family, const struct ps_member *member, bool ended)
{
	if (member->loads > member->starts)
		family->gaps += member->loads - member->starts;
	else if (ended && member->rung && !member->joined)
		family->unanswered++;
}

void ps_metering_stop(struct ps_family *family)
{
	if (!family->catalog->meter)
		return;
	ps_metering_update(family, true);
	ps_meter_stop(family->catalog->meter, take_news, family);
	for (const struct ps_member *member = family->members; member; member = member->next)
		ps_metering_settle(family, member, ps_member_has_ended(member));
}

bool ps_metering_is_waiting(const struct ps_family *family)
{
	for (const struct ps_member *member = family->members; member; member = member->next)
		if (member->rung && !family->joined)
			return true;
	return false;
}

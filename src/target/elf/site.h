/* Shared with the BPF programs: where a probe site keeps its arguments. */
#pragma once

#ifdef __bpf__
#include <linux/types.h>
typedef __u8 uint8_t;
typedef __u32 uint32_t;
typedef __s32 int32_t;
typedef __u64 uint64_t;
typedef __s64 int64_t;
#else
#include <stdint.h>
#endif

#define PS_MAX_SITES 1024
#define PS_MAX_ARGUMENTS 6
#define PS_NO_REGISTER 0xff

/* The value is base + (index << scale) + displacement, or what lies at that address. */
struct ps_argument {
	int64_t displacement;
	uint8_t base, index; /* positions in struct pt_regs, or PS_NO_REGISTER */
	uint8_t scale;
	uint8_t in_memory;
	uint8_t size; /* 1, 2, 4 or 8 bytes */
	uint8_t is_signed;
	uint8_t is_register; /* the base, and nothing more */
};

/* What a site means to the program that is attached to it. */
enum ps_role {
	PS_ROLE_RETURN = 1 << 0,
	PS_ROLE_NATIVE = 1 << 1, /* XS, or a method written in C */
	PS_ROLE_RUBY = 1 << 2,
	PS_ROLE_NO_DEPTH = 1 << 3, /* upstream's provider */
	PS_ROLE_MISS = 1 << 4,
	PS_ROLE_CLEAR = 1 << 5,
	PS_ROLE_NO_CALL = 1 << 6, /* it only shows that the thread runs an interpreter */
};

struct ps_site_spec {
	struct ps_argument arguments[PS_MAX_ARGUMENTS];
	uint32_t count;
	uint32_t role; /* the sum of some enum ps_role */
};

/* A uprobe's cookie holds its site in the low half, and its process (or 0) in the high half. */
#define PS_COOKIE_SITE(cookie) ((uint32_t)(cookie))
#define PS_COOKIE_PID(cookie) ((uint32_t)((cookie) >> 32))

/* The address of a frame, which knows whether it is a PC or a return address. */
#pragma once

#include "base/common.h"

/*
 * A return address belongs to the instruction after a call. That may be on another line, or in
 * another function if the call never returns. So whatever is looked up for a frame (its mapping,
 * name, line or unwind rule) is looked up at frame_addr_inside(), never at `value`.
 */
struct frame_addr {
	uint64_t value;
	bool is_return;
};

static inline struct frame_addr frame_addr_of_pc(uint64_t pc)
{
	return (struct frame_addr){ pc, false };
}

static inline struct frame_addr frame_addr_of_return(uint64_t return_addr)
{
	return (struct frame_addr){ return_addr, true };
}

/* An address inside the instruction that the frame is running. */
static inline uint64_t frame_addr_inside(struct frame_addr addr)
{
	return addr.value - addr.is_return;
}

/* The reverse of frame_addr_inside(). */
static inline struct frame_addr frame_addr_around(uint64_t inside, bool is_return)
{
	return (struct frame_addr){ inside + is_return, is_return };
}

/* ARM32 sets a low bit in the addresses of Thumb code. It is no part of the place. */
static inline struct frame_addr frame_addr_without(struct frame_addr addr, uint64_t mode_bits)
{
	return (struct frame_addr){ addr.value & ~mode_bits, addr.is_return };
}

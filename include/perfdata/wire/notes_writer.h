/* Makes the notes that notes.h reads. It needs libc alone. */
#pragma once

#include "perfdata/event.h"
#include "perfdata/wire/writer_fields.h"

/* The most that one note carries of a file, or of names. */
#define NOTE_MAX_DATA_SIZE 56000

/* Recordings store these values. Each has a row in perfdata/read/facts.c. */
enum note_fact {
	FACT_PRODUCER_VERSION = 1,
	FACT_COMMAND_LINE = 2,
	FACT_HOSTNAME = 3,
	FACT_OS_RELEASE = 4,
	FACT_MACHINE = 5,
	FACT_CPU_DESCRIPTION = 6,
	FACT_BOOT_ID = 7,
	FACT_DEVICE = 8,
	FACT_CPU_COUNT = 9,
	FACT_WALL_CLOCK_NS = 10,
	FACT_SAMPLE_CLOCK_NS = 11,
	FACT_LOST_MARKERS = 12,
	FACT_LOST_SWITCHES = 13,
	FACT_LOST_TASK_RECORDS = 14,
	FACT_UNSAMPLED_NS = 15,
	FACT_PROGRAMS = 20,
	FACT_LOST_PROCESSES = 24,
	FACT_TARGET = 30,
	FACT_LOST_TRACE_EVENTS = 31,
	FACT_TRACED = 32,
	FACT_TRIGGER = 40,
	FACT_WINDOW_NS = 41,
	FACT_WINDOW_HELD_NS = 42,
	FACT_IS_CUT = 50,
	FACT_DAMAGED_BYTES = 51,
};

/* FACT_TARGET is words with spaces between them. Each is one of these letters and a decimal id. */
enum target_word {
	TARGET_PROCESS = 'p',
	TARGET_THREAD = 't',
	TARGET_COMMAND = 'c',	    /* a process, from its first exec on */
	TARGET_WITHOUT_HEIRS = 'n', /* with id 0: the tasks that they start are not the target's */
};

/* Gathers notes, and appends a record of them to `records` whenever one is full. */
struct note_writer {
	struct field_writer records;
	struct buffer notes;
};

void note_text_fact(struct note_writer *writer, enum note_fact fact, const char *text);
void note_number_fact(struct note_writer *writer, enum note_fact fact, uint64_t number);
void note_source_name(struct note_writer *writer, uint32_t source, const char *name);
void note_identity(struct note_writer *writer, const struct identity_event *identity);
void note_kernel_symbols(struct note_writer *writer, const struct recorded_symbol *symbols,
			 size_t count);
/* The contents must fit NOTE_MAX_DATA_SIZE. */
void note_contents(struct note_writer *writer, const struct contents_event *contents);
/* Takes any event that is stored as a note: those whose timing is not TIMING_IN_ORDER. */
void note_event(struct note_writer *writer, const struct event *event);

/* Takes a note that is encoded already. */
void note_copy(struct note_writer *writer, uint16_t kind, struct bytes body);

/* Appends the notes that wait, if there are any. */
void note_writer_flush(struct note_writer *writer);
/* The same, and then a FINISHED_ROUND record. */
void note_writer_end_round(struct note_writer *writer);
void note_writer_release(struct note_writer *writer);

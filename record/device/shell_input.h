/*
 * Gets text and files to a device's shell through its standard input, with nothing but the shell.
 * Old servers refuse long commands, and small systems lack the tools that would make a pty raw.
 */
#pragma once

#include "base/buffer.h"

/* Appends what to send so that a reader behind a pty gets exactly `data`, then its end. */
void shell_input_for_pty(struct buffer *input, struct bytes data);

/* A short command that takes a long one from its input, and leaves the rest of the input unread. */
#define SHELL_INPUT_READER "exec sh -c 'read perfrig_line && eval \"$perfrig_line\"'"
/* Appends what to send to that command so that it runs `line`. */
void shell_input_for_line(struct buffer *input, const char *line, bool has_pty);

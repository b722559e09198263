/* Running as an Android app, which is how an adb shell without root may profile one. */
#pragma once

#include "base/error.h"
#include "transport.h"

/*
 * The wrapper that becomes the app with the process `name`, for the Android user who runs it. It is
 * NULL if no app could have that name. The caller frees it.
 */
MUST_CHECK struct error *android_app_wrapper(const struct transport *transport, const char *name,
					     char **wrapper);

/* The process that an agent is recording as its app, or NULL. The caller frees it. */
MUST_CHECK struct error *android_app_find_recorded(const struct transport *transport, char **name);

/* Adds to run-as's complaint how else the app can be recorded. */
NEVER_NULL struct error *android_app_explain_refusal(struct error *complaint, const char *name);

/* `perfrig list`, on the device. */
#pragma once

#include "base/error.h"

/* Sends FRAME_EVENT_LIST frames with the events that this user can really open. */
MUST_CHECK struct error *offers_send(void);

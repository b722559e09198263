/* A setting that the user may turn on, turn off, or leave for perfrig to choose. */
#pragma once

enum option_switch {
	SWITCH_DEFAULT,
	SWITCH_ON,
	SWITCH_OFF,
};

/* Words the remedies, so that each names only what the device has, and only what would help. */
#include "perfdata/wire/standing.h"

#include "base/buffer.h"

/* What security.perf_harden=0 gives. Where SELinux rules perf events instead, the level is -1. */
#define ANDROID_UNHARDENED 1

const char *const way_to_root_names[WAYS_TO_ROOT] = {
	[ROOT_BY_LOGIN] = "login",     [ROOT_BY_SUDO] = "sudo",	 [ROOT_BY_DOAS] = "doas",
	[ROOT_BY_DEBUG_SU] = "'su 0'", [ROOT_BY_SU] = "'su -c'",
};

static bool has_no_root(const struct standing *standing)
{
	return standing->is_android && !standing->is_root && standing->way_to_root == ROOT_BY_LOGIN;
}

char *standing_root_remedy(const struct standing *standing)
{
	if (has_no_root(standing))
		return xstrdup("That takes root, and this Android build has no su. "
			       "A userdebug build has one.");
	if (standing->way_to_root == ROOT_BY_LOGIN)
		return xstrdup("Log in as root, since the device has no sudo.");
	return xasprintf("Run the agent with privilege: PERF_SUDO=%1$s for make, --sudo %1$s for "
			 "perfrig.",
			 way_to_root_names[standing->way_to_root]);
}

static void append_sysctl(struct buffer *text, const struct standing *standing, const char *name,
			  int value)
{
	const char *tool = way_to_root_names[standing->way_to_root];

	if (!standing->is_root && !standing->is_android && standing->way_to_root != ROOT_BY_LOGIN)
		buffer_printf(text, "on the device: %s sysctl kernel.%s=%d", tool, name, value);
	else
		buffer_printf(text, "as root on the device: sysctl kernel.%s=%d", name, value);
}

static bool is_too_paranoid(const struct standing *standing, int paranoid)
{
	return !standing->is_root && standing->paranoid != SETTING_UNKNOWN &&
	       standing->paranoid > paranoid;
}

static char *android_events_remedy(const struct standing *standing, int paranoid)
{
	AUTO_FREE char *as_root = standing_root_remedy(standing);
	const char *own_work = "a command that you deploy, or a debuggable app with --process";
	bool is_hardened = is_too_paranoid(standing, ANDROID_UNHARDENED);

	if (!is_hardened)
		return xasprintf("%s\nWithout root, Android lets you profile only %s.", as_root,
				 own_work);
	if (paranoid >= ANDROID_UNHARDENED)
		return xstrdup("Run `adb shell setprop security.perf_harden 0`, which needs no "
			       "root and lasts until the next boot.");
	return xasprintf("%s\nWithout root, `adb shell setprop security.perf_harden 0` lets you "
			 "profile %s.",
			 as_root, own_work);
}

char *standing_events_remedy(const struct standing *standing, int paranoid)
{
	if (standing->is_root && standing->is_android)
		return xstrdup("The agent is root already, so SELinux is in the way. "
			       "The root of `adb root` is exempt from it.");
	if (standing->is_root)
		return xstrdup(
			"The agent is root already, so a security policy (seccomp, SELinux, a container) is in the way.\n"
			"In a container, add the CAP_PERFMON capability.");
	if (standing->is_android)
		return android_events_remedy(standing, paranoid);
	AUTO_FREE char *as_root = standing_root_remedy(standing);
	AUTO_BUFFER remedy = { 0 };

	buffer_append_string(&remedy, as_root);
	if (is_too_paranoid(standing, paranoid)) {
		buffer_append_string(&remedy, "\nOr, ");
		append_sysctl(&remedy, standing, "perf_event_paranoid", paranoid);
	}
	return buffer_take(&remedy);
}

char *standing_addresses_remedy(const struct standing *standing)
{
	AUTO_FREE char *as_root = standing_root_remedy(standing);
	AUTO_BUFFER remedy = { 0 };
	/* Android's init sets 2 or more, which hides them even from root. */
	bool hides_from_root = standing->kptr_restrict == SETTING_UNKNOWN
				       ? standing->is_android
				       : standing->kptr_restrict >= 2;

	if (has_no_root(standing) || (!standing->is_root && !hides_from_root))
		return TAKE(as_root);
	if (!hides_from_root)
		return xstrdup("The agent is root already, so it lacks the CAP_SYSLOG capability, "
			       "or a security policy is in the way.");
	buffer_append_string(&remedy, "To name them, ");
	append_sysctl(&remedy, standing, "kptr_restrict", 0);
	/* Android's SELinux policy opens little of /proc to a shell or an app. */
	if (standing->is_android && !standing->is_root)
		buffer_printf(&remedy, "\n%s", as_root);
	return buffer_take(&remedy);
}

char *standing_events_cause(const struct standing *standing, int paranoid)
{
	if (is_too_paranoid(standing, paranoid))
		return xasprintf(" (perf_event_paranoid is %ld)", standing->paranoid);
	return xstrdup("");
}

char *standing_addresses_cause(const struct standing *standing)
{
	if (standing->kptr_restrict && standing->kptr_restrict != SETTING_UNKNOWN)
		return xasprintf(" (kptr_restrict is %ld)", standing->kptr_restrict);
	return xstrdup("");
}

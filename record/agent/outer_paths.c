/*
 * Follows a path through a process's mounts to the agent's. For example, /bin/app lies on a mount
 * of the directory /box on device 8:1, and the agent has that device at /data: /data/box/bin/app.
 */
#include "outer_paths.h"

#include <limits.h>
#include <unistd.h>

#include "base/text.h"
#include "proc.h"

struct mount {
	const char *device, *root, *point;
	char *layers; /* an overlay's options, or NULL */
};

/* The kernel writes a space, and whatever else would break the format, in octal. */
static char *unescape(char *text)
{
	char *to = text;

	for (const char *from = text; *from; to++) {
		bool is_escape = from[0] == '\\' && strspn(from + 1, "01234567") >= 3;

		*to = is_escape ? (char)((from[1] & 3) << 6 | (from[2] & 7) << 3 | (from[3] & 7))
				: *from;
		from += is_escape ? 4 : 1;
	}
	*to = '\0';
	return text;
}

/* "ID PARENT DEVICE ROOT POINT OPTIONS [TAG...] - TYPE SOURCE OPTIONS" */
static bool parse_mount(char *line, struct mount *mount)
{
	char *fields[5];

	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		fields[i] = strsep(&line, " ");
	if (!line)
		return false;
	*mount = (struct mount){ fields[2], unescape(fields[3]), unescape(fields[4]),
				 strstr(line, " - overlay ") ? strrchr(line, ' ') + 1 : NULL };
	return true;
}

/* What follows the directory in the path, from its slash on; NULL if the path lies elsewhere. */
static const char *below(const char *path, const char *directory)
{
	const char *rest = strcmp(directory, "/") == 0 ? path : text_after(path, directory);

	return rest && (!*rest || *rest == '/') ? rest : NULL;
}

static const char *joined(struct arena *storage, const char *directory, const char *rest)
{
	return arena_printf(storage, "%s%s", strcmp(directory, "/") == 0 ? "" : directory, rest);
}

/* The mount that holds the path. Its `root` is then the file's own path in its file system. */
static bool find_mount(const char *mountinfo, const char *path, struct arena *storage,
		       struct mount *found)
{
	AUTO_LINE_READER mounts = { 0 };
	size_t shortest_rest = SIZE_MAX;
	struct mount mount;

	line_reader_open(&mounts, mountinfo);
	for (char *line; (line = line_reader_next(&mounts));) {
		const char *rest = parse_mount(line, &mount) ? below(path, mount.point) : NULL;

		if (!rest || strlen(rest) > shortest_rest)
			continue;
		shortest_rest = strlen(rest);
		*found =
			(struct mount){ arena_strdup(storage, mount.device),
					joined(storage, mount.root, rest), NULL,
					mount.layers ? arena_strdup(storage, mount.layers) : NULL };
	}
	return shortest_rest != SIZE_MAX;
}

/* "lowerdir=/a:/b,upperdir=/c,workdir=/d" */
static void list_layers(const struct mount *overlay, struct arena *storage, string_list *paths)
{
	for (char *options = overlay->layers, *option; (option = strsep(&options, ","));) {
		const char *key = strsep(&option, "=");

		if (!text_starts_with(key, "lowerdir") && strcmp(key, "upperdir") != 0)
			continue;
		for (char *layer; (layer = strsep(&option, ":"));)
			if (layer[0] == '/')
				vector_push(paths, joined(storage, unescape(layer), overlay->root));
	}
}

static void list_own_mounts(const char *mountinfo, const struct mount *inner, struct arena *storage,
			    string_list *paths)
{
	AUTO_LINE_READER mounts = { 0 };
	struct mount own;

	line_reader_open(&mounts, mountinfo);
	for (char *line; (line = line_reader_next(&mounts));)
		if (parse_mount(line, &own) && strcmp(own.device, inner->device) == 0 &&
		    below(inner->root, own.root))
			vector_push(paths,
				    joined(storage, own.point, below(inner->root, own.root)));
}

void outer_paths_by_mounts(const char *inner_mountinfo, const char *own_mountinfo,
			   const char *inner_path, struct arena *storage, string_list *paths)
{
	struct mount mount = { 0 };

	if (find_mount(inner_mountinfo, inner_path, storage, &mount)) {
		list_layers(&mount, storage, paths);
		list_own_mounts(own_mountinfo, &mount, storage, paths);
	}
}

void outer_paths_list(uint32_t pid, const char *inner_path, struct arena *storage,
		      string_list *paths)
{
	char root[PATH_MAX] = "";

	outer_paths_by_mounts(arena_printf(storage, "/proc/%" PRIu32 "/mountinfo", pid),
			      "/proc/self/mountinfo", inner_path, storage, paths);
	/* A chroot's own root is no mount, so the process lists none that holds it. */
	if (readlink(arena_printf(storage, "/proc/%" PRIu32 "/root", pid), root, sizeof(root) - 1) >
	    1)
		vector_push(paths, joined(storage, root, inner_path));
}

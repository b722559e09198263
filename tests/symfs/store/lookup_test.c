#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "support/unit.h"
#include "symfs/store/fetch.h"
#include "symfs/store/lookup.h"

#define FIXTURE "tests/symfs/store/fixtures/version1"

static const char *make_file(const char *name)
{
	AUTO_FREE char *directory = xstrdup(scratch_path(name));

	*strrchr(directory, '/') = '\0';
	assert_ok(directory_create(directory, 0700));
	return scratch_file(name, name, strlen(name));
}

static void make_link(const char *target, const char *name)
{
	assert_int_equal(symlink(target, scratch_path(name)), 0);
}

static struct symfs *open_symfs(const char *directory)
{
	struct symfs *symfs = NULL;

	assert_ok(symfs_open(directory, &symfs));
	return symfs;
}

static void assert_found(string_list *found, size_t count, const char *first_ends_with)
{
	assert_int_equal(found->count, count);
	assert_true(found->count && text_ends_with(found->items[0], first_ends_with));
	vector_release(found);
}

static void assert_finds_id(struct symfs *symfs, const char *hex, size_t count, const char *ending)
{
	string_list found = { 0 };
	struct build_id id;

	assert_true(build_id_from_hex(hex, &id));
	symfs_find_id(symfs, &id, &found);
	assert_found(&found, count, ending);
}

static void assert_finds_name(struct symfs *symfs, const char *name, size_t count,
			      const char *ending)
{
	string_list found = { 0 };

	symfs_find_name(symfs, name, &found);
	assert_found(&found, count, ending);
}

TEST(paths_resolve_as_if_the_symfs_were_the_root)
{
	const char *library = make_file("root/usr/lib/libc.so.6");
	const char *outside = make_file("outside");

	make_link("/usr/lib", "root/lib");
	make_link("../lib/libc.so.6", "root/usr/lib/libc.so");
	make_link(outside, "root/absolute");
	make_link("../outside", "root/relative");
	make_link("loop", "root/loop");
	assert_int_equal(mkfifo(scratch_path("root/pipe"), 0600), 0);
	AUTO(symfs) *symfs = open_symfs(scratch_path("root/"));

	assert_string_equal(symfs_find_path(symfs, "/lib/libc.so"), library);
	assert_string_equal(symfs_find_path(symfs, "../..//usr/./lib/libc.so.6"), library);
	const char *const absent[] = { "/../outside", "/absolute", "/relative", "/loop",
				       "/pipe",	      "/usr",	   "",		outside };
	for (size_t i = 0; i < ARRAY_SIZE(absent); i++)
		assert_null(symfs_find_path(symfs, absent[i]));
}

TEST(a_plain_symfs_answers_by_id_and_name)
{
	make_file("plain/usr/lib/debug/.build-id/01/02030405060708.debug");
	make_file("plain/lib/modules/6.1/ath9k.ko.xz");
	make_file("plain/opt/app");
	make_file("plain/.build-id/aa/other");
	make_link("../../opt/app", "plain/.build-id/aa/bb");
	AUTO(symfs) *symfs = open_symfs(scratch_path("plain"));

	assert_finds_id(symfs, "0102030405060708", 1, "/01/02030405060708.debug");
	assert_finds_id(symfs, "0102030405060708000000000000000000000000", 1, "0708.debug");
	assert_finds_id(symfs, "aabb", 1, "/opt/app");
	assert_finds_name(symfs, "ath9k.ko.xz", 1, "/6.1/ath9k.ko.xz");
}

TEST(the_first_stored_format_stays_readable)
{
	AUTO(symfs) *symfs = open_symfs(FIXTURE);

	assert_finds_id(symfs, "1111111111111111", 1, "/1-libfoo.so");
	assert_finds_id(symfs, "2222222222222222", 1, "/2-libfoo.so");
	assert_finds_name(symfs, "libfoo.so", 2, "/2-libfoo.so");
}

TEST(a_missing_symfs_is_an_error)
{
	struct symfs *symfs = NULL;

	assert_fails_with(symfs_open(scratch_path("absent"), &symfs), "cannot open the symfs");
}

/* The device is a directory. */
static struct error *pull_from(void *root, const char *device_path, const char *host_path)
{
	AUTO_FREE char *path = xasprintf("%s%s", (const char *)root, device_path);

	return link(path, host_path) == 0 ? NULL : error_new("no %s on the device", device_path);
}

static bool fetch(struct symfs_fetcher *fetcher, const char *device_path)
{
	bool has_arrived = false;

	symfs_fetcher_want(fetcher, device_path, &(struct build_id){ 0 });
	assert_int_equal(fetcher->waiting.count, 1);
	symfs_fetcher_start(fetcher, 0);
	while (fetcher->pulling)
		has_arrived = symfs_fetcher_poll(fetcher, -1);
	return has_arrived;
}

TEST(a_fetched_file_is_mirrored_and_stays_inside)
{
	CLEANUP(symfs_fetcher_release)
	struct symfs_fetcher fetcher = { .directory = scratch_path("fetched"),
					 .puller = { pull_from, (void *)scratch_path("device") } };
	AUTO_BUFFER contents = { 0 };

	make_file("device/tmp/perf-7.map");
	make_file("beside");
	assert_true(fetch(&fetcher, "/tmp/perf-7.map"));
	assert_false(fetch(&fetcher, "/tmp/perf-8.map"));
	assert_false(fetch(&fetcher, "/../beside"));
	symfs_fetcher_want(&fetcher, "/tmp/perf-8.map", &(struct build_id){ 0 });
	assert_int_equal(fetcher.waiting.count, 0);
	AUTO(symfs) *symfs = open_symfs(fetcher.directory);

	assert_ok(file_read(symfs_find_path(symfs, "/tmp/perf-7.map"), 100, &contents));
	assert_string_equal(contents.data, "device/tmp/perf-7.map");
}

TEST(a_pulled_file_must_be_the_one_that_ran)
{
	struct symfs_puller puller = { pull_from, (void *)scratch_path("other") };
	struct symfs_need need = { "/lib/libfoo.so", { 2, { 0xab, 0xcd } } };
	AUTO(symfs_store) *store = NULL;
	AUTO_BUFFER library = { 0 };

	make_file("other/lib/secret");
	assert_ok(file_read(FIXTURE "/lib/libfoo.so", 1 << 20, &library));
	scratch_file("other/lib/libfoo.so", library.data, library.size);
	assert_ok(symfs_store_open(scratch_path("proven"), &store));
	assert_fails_with(symfs_store_pull(store, &need, &puller), "recorded abcd");
	need = (struct symfs_need){ .device_path = "/lib/secret" };
	assert_fails_with(symfs_store_pull(store, &need, &puller), "no ELF file");
	assert_ok(symfs_store_commit(store));
	assert_int_equal(symfs_store_changes(store).files, 0);
	assert_int_not_equal(access(scratch_path("proven/lib"), F_OK), 0);
}

RUN_TESTS(cmocka_unit_test(paths_resolve_as_if_the_symfs_were_the_root),
	  cmocka_unit_test(a_plain_symfs_answers_by_id_and_name),
	  cmocka_unit_test(the_first_stored_format_stays_readable),
	  cmocka_unit_test(a_missing_symfs_is_an_error),
	  cmocka_unit_test(a_fetched_file_is_mirrored_and_stays_inside),
	  cmocka_unit_test(a_pulled_file_must_be_the_one_that_ran))

#include "sort_option.h"

/* Any other word may be a tracepoint's field, which only the recording can tell. */
static struct error *add_key(struct sort_order *order, const char *word)
{
	enum sort_key key = SORT_COMM;

	if (strcmp(word, "sym") == 0)
		word = sort_key_names[SORT_SYMBOL];
	while (key < SORT_FIRST_FIELD && strcmp(word, sort_key_names[key]) != 0)
		key++;
	if (key == SORT_FIRST_FIELD)
		return sort_order_add_field(order, word);
	if (!sort_order_has(order, key))
		order->keys[order->count++] = key;
	return NULL;
}

struct error *sort_option_parse(const string_list *words, struct sort_order *order,
				struct overhead_style *style)
{
	*order = (struct sort_order){ 0 };
	vector_for_each (word, words) {
		if (strcmp(*word, "sample") == 0) {
			style->show_samples = true;
		} else if (strcmp(*word, "period") == 0) {
			style->show_period = true;
		} else if (strcmp(*word, "overhead") != 0) {
			TRY(add_key(order, *word));
		}
	}
	if (!order->count)
		*order = (struct sort_order){ .keys = { SORT_COMM, SORT_DSO, SORT_SYMBOL },
					      .count = 3 };
	return NULL;
}

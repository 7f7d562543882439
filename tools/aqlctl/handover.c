// SPDX-License-Identifier: MIT
/* The steps of moving a card from one driver to another. */
#include <stdlib.h>
#include <unistd.h>

#include "card.h"

struct card handover_card(int argc, char **argv, bool *force)
{
	static const struct option options[] = {
		{ "force", no_argument, NULL, 'f' },
		DEVICE_OPTION,
		{},
	};
	struct card cards[MAX_CARDS];
	const char *choice = NULL;
	size_t count;
	int option;

	while ((option = next_option(argc, argv, force ? options : options + 1, false)) != -1) {
		if (force && option == 'f')
			*force = true;
		else
			choice = optarg;
	}
	expect_operands(argc, argv, 0, choice ? 0 : 1);

	count = cards_find(choice ? choice : argv[optind], cards);
	if (!count)
		die(EXIT_FAILURE, "there is no Navi 31 card");
	if (count > 1)
		die(EXIT_UNREADABLE, "there are %zu cards; name one, such as %s or %s", count,
		    cards[0].address, cards[1].address);
	return cards[0];
}

void handover_check(const struct card *card, bool force)
{
	char found[WORD_BYTES];
	enum card_use use;

	if (geteuid())
		die(EXIT_FAILURE, "only root can change the driver of %s", card->address);
	use = *card->driver ? card_use(card, found) : CARD_UNUSED;
	if (use == CARD_IN_USE)
		die(EXIT_FAILURE, "%s %s", card->address, found);
	if (use == CARD_USE_UNKNOWN)
		die(EXIT_FAILURE, "%s %s; " CARD_USE_ADVICE, card->address, found);
	if (!force && card_drives_display(card, found))
		die(EXIT_FAILURE, "%s %s, which would go dark; --force goes on anyway",
		    card->address, found);
}

int card_set_override(const struct card *card, const char *driver)
{
	return write_word(*driver ? driver : "\n", PCI_DEVICES "/%s/driver_override",
			  card->address);
}

int card_detach(const struct card *card)
{
	if (!*card->driver)
		return 0;
	return write_word(card->address, PCI_DRIVERS "/%s/unbind", card->driver);
}

int card_attach(const struct card *card, const char *driver)
{
	return *driver ? write_word(card->address, PCI_DRIVERS "/%s/bind", driver) : 0;
}

// SPDX-License-Identifier: MIT
/* aqlctl bind: takes a card from amdgpu, or from no driver. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "card.h"

/* Moves the card to aql. On failure, tries to give it back to its former driver, and exits. */
static void take(const struct card *card)
{
	char override[WORD_BYTES];
	int err;

	read_word(override, PCI_DEVICES "/%s/driver_override", card->address);
	if (!strcmp(override, "(null)"))
		*override = '\0';

	/* The override comes first, so that no other driver can take the card once it is free. */
	err = card_set_override(card, "aql");
	if (!err)
		err = card_detach(card);
	if (err) {
		card_set_override(card, override);
		die(EXIT_FAILURE, "cannot free %s for aql: %s", card->address, strerror(-err));
	}

	err = card_attach(card, "aql");
	if (err) {
		bool restored = !card_set_override(card, override) &&
				!card_attach(card, card->driver) && *card->driver;

		die(EXIT_FAILURE, "aql refused %s: %s; the kernel log says why. The card %s%s",
		    card->address, strerror(-err), restored ? "is back with " : "has no driver",
		    restored ? card->driver : "");
	}
}

static int bind_main(int argc, char **argv)
{
	bool force = false;
	struct card card = handover_card(argc, argv, &force);

	if (!strcmp(card.driver, "aql")) {
		printf("%s is already bound to aql\n", card.address);
		return EXIT_SUCCESS;
	}
	/* Only a DRM driver lists its users; one such as vfio-pci does not. */
	if (*card.driver && strcmp(card.driver, "amdgpu") != 0)
		die(EXIT_FAILURE, "%s is held by %s; unbind it from that driver first",
		    card.address, card.driver);
	if (!path_exists(PCI_DRIVERS "/aql"))
		die(EXIT_FAILURE, "the aql module is not loaded; run 'modprobe aql'");

	handover_check(&card, force);
	take(&card);
	printf("%s is bound to aql\n", card.address);
	return EXIT_SUCCESS;
}

const struct command bind_command = {
	.name = "bind",
	.summary = "Take a card from amdgpu and give it to aql",
	.usage = "[--force] [GPU]",
	.help = HANDOVER_HELP "\n  -f, --force  go on although the card drives a display\n",
	.run = bind_main,
};

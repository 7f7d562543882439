// SPDX-License-Identifier: MIT
/* aqlctl unbind: releases a card, to amdgpu if that is loaded. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "card.h"

static int unbind_main(int argc, char **argv)
{
	struct card card = handover_card(argc, argv, NULL);
	int err;

	if (*card.driver && strcmp(card.driver, "aql") != 0)
		die(EXIT_FAILURE, "%s is held by %s, not by aql", card.address, card.driver);
	/* Under aql a card shows no picture, so only its users matter. */
	handover_check(&card, true);

	err = card_detach(&card);
	if (!err)
		err = card_set_override(&card, "");
	if (err)
		die(EXIT_FAILURE, "cannot release %s: %s", card.address, strerror(-err));

	if (!path_exists(PCI_DRIVERS "/amdgpu")) {
		printf("%s has no driver; 'modprobe amdgpu' gives it one\n", card.address);
		return EXIT_SUCCESS;
	}
	/* Bind amdgpu by name, because a probe of all drivers could pick aql again. */
	err = card_attach(&card, "amdgpu");
	if (err)
		die(EXIT_FAILURE,
		    "amdgpu refused %s: %s; the kernel log says why. The card has no driver",
		    card.address, strerror(-err));
	printf("%s is bound to amdgpu\n", card.address);
	return EXIT_SUCCESS;
}

const struct command unbind_command = {
	.name = "unbind",
	.summary = "Release a card and give it back to amdgpu",
	.usage = "[GPU]",
	.help = HANDOVER_HELP,
	.run = unbind_main,
};

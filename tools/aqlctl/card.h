/* SPDX-License-Identifier: MIT */
/* A Navi 31 card as sysfs shows it, whichever driver holds it. */
#ifndef AQLCTL_CARD_H
#define AQLCTL_CARD_H

#include "device.h"
#include "system.h"

#define PCI_DEVICES "/sys/bus/pci/devices"
#define PCI_DRIVERS "/sys/bus/pci/drivers"

#define MAX_CARDS 64

#define CARD_HELP "  -d, --device GPU  its number among the Navi 31 cards, or its PCI address\n"

struct card {
	char address[PCI_ADDRESS_BYTES];
	/* Empty if there is none. */
	char driver[WORD_BYTES];
	uint64_t device_id, revision;
};

/* The card that @choice names, or all for NULL. Exits if it names none. Returns how many. */
size_t cards_find(const char *choice, struct card cards[MAX_CARDS]);

/* Returns whether the card shows a picture, and if so describes it in @found. */
bool card_drives_display(const struct card *card, char found[WORD_BYTES]);

enum card_use { CARD_UNUSED, CARD_IN_USE, CARD_USE_UNKNOWN };

#define CARD_USE_ADVICE "run as the host's root, with debugfs mounted on /sys/kernel/debug"

/*
 * Tells whether a card that a DRM driver holds is open. Unless it is unused, @found names
 * a user or says why none can be seen, in words that follow the card's address.
 */
enum card_use card_use(const struct card *card, char found[WORD_BYTES]);

/* handover.c: what bind and unbind share. */

#define HANDOVER_HELP                                                                     \
	"GPU is a PCI address or a number among the Navi 31 cards; it is needed if there\n" \
	"are several. A card is always refused if it is open, or if debugfs does not show\n" \
	"that it is not.\n"

/* Parses the command line and finds the one card that it means. @force may be NULL. */
struct card handover_card(int argc, char **argv, bool *force);
/* Exits unless the caller is root and nobody would miss the card. */
void handover_check(const struct card *card, bool force);
/* These return 0 or a negative errno. An empty @driver stands for none. */
int card_set_override(const struct card *card, const char *driver);
int card_detach(const struct card *card);
int card_attach(const struct card *card, const char *driver);

#endif /* AQLCTL_CARD_H */

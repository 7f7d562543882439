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

/* Each returns false, or true and says what it found. */
bool card_drives_display(const struct card *card, char found[WORD_BYTES]);
bool card_in_use(const struct card *card, char found[WORD_BYTES]);

/* handover.c: what bind and unbind share. */

#define HANDOVER_HELP                                                                     \
	"GPU is a PCI address or a number among the Navi 31 cards; it is needed if there\n" \
	"are several. A card that a process has open is always refused.\n"

/* Parses the command line and finds the one card that it means. @force may be NULL. */
struct card handover_card(int argc, char **argv, bool *force);
/* Exits unless the caller is root and nobody would miss the card. */
void handover_check(const struct card *card, bool force);
/* These return 0 or a negative errno. An empty @driver stands for none. */
int card_set_override(const struct card *card, const char *driver);
int card_detach(const struct card *card);
int card_attach(const struct card *card, const char *driver);

#endif /* AQLCTL_CARD_H */

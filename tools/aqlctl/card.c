// SPDX-License-Identifier: MIT
/* Finds cards, their displays and their users. Only reads. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "card.h"

#define PCI_VENDOR_AMD 0x1002
#define DRM_DEBUGFS "/sys/kernel/debug/dri"
#define CLIENT_COMMAND_WIDTH 20

static bool read_card(struct card *card, const char *address)
{
	static const uint16_t navi31[] = { 0x7448, 0x744a, 0x744b, 0x744c, 0x745e };

	(void)snprintf(card->address, sizeof(card->address), "%s", address);
	if (read_number(PCI_DEVICES "/%s/vendor", address) != PCI_VENDOR_AMD)
		return false;
	card->device_id = read_number(PCI_DEVICES "/%s/device", address);
	card->revision = read_number(PCI_DEVICES "/%s/revision", address);
	read_link(card->driver, PCI_DEVICES "/%s/driver", address);

	for (size_t i = 0; i < ARRAY_SIZE(navi31); i++)
		if (card->device_id == navi31[i])
			return true;
	return false;
}

static int compare_cards(const void *left, const void *right)
{
	return strcmp(((const struct card *)left)->address, ((const struct card *)right)->address);
}

static size_t list_cards(struct card cards[MAX_CARDS])
{
	glob_t devices = find_paths(PCI_DEVICES "/*");
	size_t count = 0;

	for (size_t i = 0; i < devices.gl_pathc && count < MAX_CARDS; i++)
		count += read_card(&cards[count], basename(devices.gl_pathv[i]));
	globfree(&devices);
	qsort(cards, count, sizeof(*cards), compare_cards);
	return count;
}

size_t cards_find(const char *choice, struct card cards[MAX_CARDS])
{
	char address[PCI_ADDRESS_BYTES];
	uint64_t index;
	size_t count;

	if (!choice)
		return list_cards(cards);

	if (pci_address_parse(choice, address)) {
		if (!path_exists(PCI_DEVICES "/%s", address))
			die(EXIT_FAILURE, "there is no PCI device %s", address);
		if (!read_card(cards, address))
			die(EXIT_FAILURE, "%s is not a Navi 31 card", address);
		return 1;
	}

	if (parse_unsigned(choice, UINT64_MAX, &index))
		die(EXIT_UNREADABLE, "'%s' is not a card's number or PCI address", choice);
	count = list_cards(cards);
	if (index >= count)
		die(EXIT_FAILURE, "there is no card %" PRIu64 ": %zu found, numbered from 0", index,
		    count);
	cards[0] = cards[index];
	return 1;
}

bool card_drives_display(const struct card *card, char found[WORD_BYTES])
{
	glob_t connectors = find_paths(PCI_DEVICES "/%s/drm/card*/card*-*", card->address);
	char word[WORD_BYTES];

	*found = '\0';
	for (size_t i = 0; i < connectors.gl_pathc && !*found; i++) {
		char *path = connectors.gl_pathv[i];

		/* A monitor in power saving is connected but not enabled. */
		if (!strcmp(read_word(word, "%s/enabled", path), "enabled") ||
		    !strcmp(read_word(word, "%s/status", path), "connected"))
			(void)snprintf(found, WORD_BYTES, "drives a display on %s", basename(path));
	}
	globfree(&connectors);

	if (!*found && read_number(PCI_DEVICES "/%s/boot_vga", card->address))
		(void)snprintf(found, WORD_BYTES, "is the boot display");
	return *found;
}

/* Describes one row of DRM's list of clients: a command, padded to a fixed width, then its PID. */
static void describe_client(char *row, char found[WORD_BYTES])
{
	unsigned long pid = strtoul(row + CLIENT_COMMAND_WIDTH, NULL, 10);
	const char *command;

	row[CLIENT_COMMAND_WIDTH] = '\0';
	command = trimmed(row);
	if (!strcmp(command, "<unknown>"))
		(void)snprintf(found, WORD_BYTES,
			       "is in use through a file that an ended process has passed on");
	else if (!pid)
		(void)snprintf(found, WORD_BYTES,
			       "is in use by a process of another PID namespace (%s)", command);
	else
		(void)snprintf(found, WORD_BYTES, "is in use by process %lu (%s)", pid, command);
}

/*
 * DRM's own list has every open file. A search of /proc would miss those of other PID
 * namespaces and of hidden processes, and those that only a socket or an io_uring holds.
 */
enum card_use card_use(const struct card *card, char found[WORD_BYTES])
{
	char list[2 * WORD_BYTES] = "", *heading_end;
	ssize_t got = read_bytes(list, sizeof(list) - 1, DRM_DEBUGFS "/%s/clients", card->address);

	heading_end = strchr(list, '\n');
	if (!heading_end) {
		(void)snprintf(found, WORD_BYTES, "may be in use: " DRM_DEBUGFS "/%s/clients: %s",
			       card->address, strerror(got < 0 ? (int)-got : ENODATA));
		return CARD_USE_UNKNOWN;
	}
	if (!heading_end[1])
		return CARD_UNUSED;
	describe_client(heading_end + 1, found);
	return CARD_IN_USE;
}

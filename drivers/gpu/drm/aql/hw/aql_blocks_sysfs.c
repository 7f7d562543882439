// SPDX-License-Identifier: GPL-2.0-only
/*
 * The versions of the card's blocks, where amdgpu has them in the PCI device's sysfs:
 * ip_discovery/die/0/HWID/0/{major,minor,revision}. A program that writes its own PM4 or SDMA
 * packets, as tinygrad does, picks register numbers and packet layouts by them.
 */

#include <linux/device.h>
#include <linux/kobject.h>
#include <linux/sysfs.h>

#include "aql_card.h"

#define TOP_DIRECTORY "ip_discovery"

/* A file that shows a number which never changes. */
struct number_file {
	struct kobj_attribute base;
	u8 number;
};

static ssize_t show_number(struct kobject *directory, struct kobj_attribute *base, char *text)
{
	return sysfs_emit(text, "%u\n", container_of(base, struct number_file, base)->number);
}

static void remove_directory(void *directory)
{
	kobject_del(directory);
	kobject_put(directory);
}

/* Makes a directory that lasts while the driver is bound. NULL on failure, or for no @parent. */
static struct kobject *add_directory(struct aql_hw *hw, struct kobject *parent, const char *name)
{
	struct kobject *directory = parent ? kobject_create_and_add(name, parent) : NULL;

	if (!directory || devm_add_action_or_reset(hw->dev, remove_directory, directory))
		return NULL;
	return directory;
}

static int add_block(struct aql_hw *hw, struct kobject *die, const struct aql_block_info *block)
{
	static const char * const names[] = { "major", "minor", "revision" };
	const u8 numbers[] = { block->major, block->minor, block->revision };
	struct kobject *instance;
	struct number_file *files;
	char name[8];
	int err = 0;

	/* Before the directory, so that they are freed after it. */
	files = devm_kcalloc(hw->dev, ARRAY_SIZE(names), sizeof(*files), GFP_KERNEL);
	snprintf(name, sizeof(name), "%u", block->hw_id);
	instance = add_directory(hw, add_directory(hw, die, name), "0");
	if (!files || !instance)
		return -ENOMEM;

	for (int i = 0; !err && i < ARRAY_SIZE(names); i++) {
		files[i] = (struct number_file){
			.base = { .attr = { names[i], 0444 }, .show = show_number },
			.number = numbers[i],
		};
		sysfs_attr_init(&files[i].base.attr);
		err = sysfs_create_file(instance, &files[i].base.attr);
	}
	return err;
}

/* Adds the files, after the first boot. They are device-managed. */
int aql_hw_publish_blocks(struct aql_hw *hw)
{
	struct kernfs_node *existing = sysfs_get_dirent(hw->dev->kobj.sd, TOP_DIRECTORY);
	struct kobject *top, *die;
	int err = 0;

	/* amdgpu leaves its own behind when its probe fails, and they show the same versions. */
	if (existing) {
		sysfs_put(existing);
		return 0;
	}

	top = add_directory(hw, &hw->dev->kobj, TOP_DIRECTORY);
	die = add_directory(hw, add_directory(hw, top, "die"), "0");
	for (int i = AQL_BLOCK_FIXED + 1; !err && i < AQL_BLOCKS; i++)
		if (hw->discovery.blocks[i].hw_id)
			err = add_block(hw, die, &hw->discovery.blocks[i]);
	return err;
}

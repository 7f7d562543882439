#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# An owner of two cards follows install.rst, and keeps one of them with amdgpu. The script runs once
# in each of four boots, in which udev loads the drivers.
# shellcheck disable=SC2317 # Functions are called through check.

here=$(realpath "$(dirname "$0")")
# shellcheck source=selftests/module/lib.sh
. "$here/../module/lib.sh"
need_idle_guest
# The second card is the one for aql, so that the first one's event is likely to load amdgpu.
card=0000:02:00.0 audio=0000:02:00.1 other=0000:01:00.0 other_audio=0000:01:00.1
initramfs=/boot/initrd.img-$AQL_RELEASE module=/lib/modules/$AQL_RELEASE/updates/aql.ko
[[ -e /sys/bus/pci/devices/"$audio" ]] || skip_all "needs tools/vm/run --gpus 2 --audio --boots 4"
# shellcheck source=tools/test/manual.sh
. "$here/../../tools/test/manual.sh"
# shellcheck source=tools/aqlctl/tests/expect.sh
. "$here/../../tools/aqlctl/tests/expect.sh"
PATH=/usr/local/bin:$PATH

# Usage: follow BLOCK
follow()
{
	follow_manual install "$1" "s/03:00.0/$card/"
}

# amdgpu's code stays as it is, but loses its list of call sites for ftrace. The kernel searches the
# module's symbols for each of those, which takes an emulated processor a minute at every boot.
installs()
{
	mkdir "/lib/modules/$AQL_RELEASE/updates"
	xz -dc "$(modinfo -n amdgpu)" >amdgpu.ko
	objcopy -R __mcount_loc amdgpu.ko "/lib/modules/$AQL_RELEASE/updates/amdgpu.ko"
	install_as_built snd_hda_intel snd-hda-codec-generic
}

amdgpu_holds_both()
{
	held_by amdgpu "$card" "$other"
	held_by snd_hda_intel "$audio" "$other_audio"
	no_override "$card" "$audio" "$other" "$other_audio"
}

aql_holds_one()
{
	held_by aql "$card"
	held_by nobody "$audio"
	held_by amdgpu "$other"
	held_by snd_hda_intel "$other_audio"
	no_override "$card" "$other"
	aql-demo
}

# Usage: boots_to STATE
boots_to()
{
	"$AQL_TOP/tools/vm/coldplug"
	"$1"
}

amdgpu_never_probed_the_card()
{
	dmesg >log
	grep "amdgpu $other" log
	not grep "amdgpu $card" log
}

errors_name_amdgpu()
{
	local node=(/sys/bus/pci/devices/"$card"/drm/renderD*) command

	for command in aql-demo "aqlctl info" "aqlctl info --device $card" \
		"aqlctl info --device /dev/dri/${node[0]##*/}" \
		"$AQL_BUILD/bin/aqlctl exec cat /dev/kfd"; do
		# shellcheck disable=SC2086
		exits 1 $command
		grep "amdgpu holds $card.*'sudo aqlctl bind $card'" .err
	done
}

refuses_a_user_of_amdgpu()
{
	local node=(/sys/bus/pci/devices/"$card"/drm/renderD*) pid=$BASHPID

	exec 9<>"/dev/dri/${node[0]##*/}"
	refuses 1 "$card is in use by process $pid " aqlctl bind --persist "$card"
	amdgpu_holds_both
}

gives_and_runs()
{
	follow give
	aql_holds_one
	ln -s "$AQL_TOP/tools" tools
	follow run | grep -x "999 squared is 998001"
}

way_back_after_rmmod()
{
	rmmod aql
	follow back
	amdgpu_holds_both
}

# amdgpu fails for want of firmware, and leaves the versions of the card's blocks in sysfs.
takes_a_card_that_amdgpu_gave_up()
{
	local firmware=/lib/firmware/amdgpu/gc_11_0_0_mec.bin

	# The other card too, or the kernel would hand out the copy of the file that it has loaded.
	echo "$other" >/sys/bus/pci/drivers/amdgpu/unbind
	echo "$card" >/sys/bus/pci/drivers/amdgpu/unbind
	mv "$firmware" "$firmware.away"
	echo "$card" >/sys/bus/pci/drivers_probe
	mv "$firmware.away" "$firmware"
	echo "$other" >/sys/bus/pci/drivers_probe
	held_by nobody "$card"
	test -d "/sys/bus/pci/devices/$card/ip_discovery"

	follow give
	aql_holds_one
	grep -x 11 "/sys/bus/pci/devices/$card/ip_discovery/die/0/11/0/major"
	follow back
	amdgpu_holds_both
}

# As if amdgpu had been loaded before the rule could act.
rule_takes_the_card_from_amdgpu()
{
	rmmod aql
	echo "$card" >/sys/bus/pci/drivers_probe
	held_by amdgpu "$card"
	udevadm trigger --settle --action=add /sys/bus/pci/devices/"$card"
	aql_holds_one
}

# The rig's root has update-initramfs turned off. An initramfs gets amdgpu as plymouth would add it.
persists_into_an_initramfs()
{
	mv "$module.away" "$module"
	ln -sf update-initramfs.distrib /usr/sbin/update-initramfs
	printf '%s\n' MODULES=list COMPRESS=gzip COMPRESSLEVEL=1 >/etc/initramfs-tools/conf.d/test
	echo amdgpu >>/etc/initramfs-tools/modules
	# The files for other chips would take minutes to copy.
	find /lib/firmware/amdgpu ! -type d \
		! -regex '.*_\(11_0_0\|13_0_0\|6_0_0\|4_0_0\)[._].*' -delete
	touch "$initramfs"
	follow persist
	lsinitramfs "$initramfs" >files
	grep "70-aql-$card.rules" files
}

initramfs_left_the_card_alone()
{
	held_by amdgpu "$other"
	held_by nobody "$card"
}

gives_back()
{
	follow back
	amdgpu_holds_both
	not compgen -G '/etc/udev/rules.d/*aql*'
}

initramfs_lost_the_rule()
{
	lsinitramfs "$initramfs" >files
	grep amdgpu.ko files
	not grep aql files
}

# As after the upgrade to a kernel for which the module does not build.
persists_and_loses_the_module()
{
	follow persist
	mv "$module" "$module.away"
}

absence_is_explained()
{
	dmesg | grep "aqlctl: $card is not given to aql: .*not installed for this kernel"
	shows 0 "warn +module .*not installed" aqlctl doctor --device "$card"
	grep -E "warn +persist" .out
}

case $AQL_BOOT in
1)
	check "aql is installed" installs
	check "that takes no card" boots_to amdgpu_holds_both
	check "each error names amdgpu and aqlctl bind" errors_name_amdgpu
	check "a card in use is refused" refuses_a_user_of_amdgpu
	check "the manual gives one card to aql, and runs a kernel" gives_and_runs
	check "the manual's way back works after rmmod" way_back_after_rmmod
	check "aql takes a card that amdgpu gave up" takes_a_card_that_amdgpu_gave_up
	check "the card is given to aql at boot" follow persist
	;;
2)
	check "after a reboot, aql has its card and runs the demo" boots_to aql_holds_one
	check "amdgpu has not touched that card" amdgpu_never_probed_the_card
	check "the rule also takes the card from amdgpu" rule_takes_the_card_from_amdgpu
	check "unbind leaves both cards with amdgpu" gives_back
	check "the card is given to aql again, and the module goes" persists_and_loses_the_module
	;;
3)
	check "without the module, amdgpu gets both cards" boots_to amdgpu_holds_both
	check "the kernel log and doctor say why" absence_is_explained
	check "unbind still removes the rule" gives_back
	check "the rule goes into an initramfs that has amdgpu" persists_into_an_initramfs
	;;
4)
	check "amdgpu in the initramfs has taken only its own card" initramfs_left_the_card_alone
	check "aql then gets its card and runs the demo" boots_to aql_holds_one
	check "amdgpu has not touched that card" amdgpu_never_probed_the_card
	check "unbind leaves both cards with amdgpu" gives_back
	check "the initramfs has lost the rule" initramfs_lost_the_rule
	;;
esac
finish

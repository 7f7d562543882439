// SPDX-License-Identifier: GPL-2.0-only
/* Which PCI devices the driver takes, and their registration with DRM. */

#include <linux/aperture.h>
#include <linux/module.h>
#include <linux/pci.h>

#include <asm/video.h>

#include <drm/drm_drv.h>

#include "aql_device.h"
#include "aql_file.h"
#include "aql_hwmon.h"
#include "aql_ioctl.h"
#include "aql_reset.h"

static bool take_display;
module_param(take_display, bool, 0444);
MODULE_PARM_DESC(take_display, "Also take the boot display, whose screen then goes dark");

static const struct drm_driver aql_drm_driver = {
	.driver_features = DRIVER_GEM | DRIVER_RENDER,
	.open = aql_file_open,
	.postclose = aql_file_close,
	.show_fdinfo = aql_file_show_fdinfo,
	.ioctls = aql_ioctls,
	.num_ioctls = ARRAY_SIZE(aql_ioctls),
	.fops = &aql_file_operations,
	.name = "aql",
	.desc = "HSA AQL queues on AMD GPUs",
	/* Mesa takes a major version of 2 for radeon and 3 for amdgpu. */
	.major = 1,
};

static int aql_pci_probe(struct pci_dev *pdev, const struct pci_device_id *id)
{
	struct aql_device *adev;
	int err;

	if (video_is_primary_device(&pdev->dev)) {
		if (!take_display)
			return dev_err_probe(&pdev->dev, -EBUSY,
					     "this is the boot display; take_display=1 takes it anyway\n");
		err = aperture_remove_conflicting_pci_devices(pdev, aql_drm_driver.name);
		if (err)
			return err;
	}

	adev = devm_drm_dev_alloc(&pdev->dev, &aql_drm_driver, struct aql_device, drm);
	if (IS_ERR(adev))
		return PTR_ERR(adev);
	pci_set_drvdata(pdev, adev);

	aql_reset_init(adev);
	err = aql_device_init(adev);
	if (err)
		return err;

	err = aql_hwmon_register(adev) ?: drm_dev_register(&adev->drm, 0);
	if (err)
		aql_device_remove(adev);
	return err;
}

static void aql_pci_remove(struct pci_dev *pdev)
{
	struct aql_device *adev = pci_get_drvdata(pdev);

	drm_dev_unplug(&adev->drm);
	aql_device_remove(adev);
}

static void aql_pci_shutdown(struct pci_dev *pdev)
{
	aql_device_remove(pci_get_drvdata(pdev));
}

static int aql_pm_suspend(struct device *dev)
{
	return aql_device_suspend(dev_get_drvdata(dev));
}

static int aql_pm_resume(struct device *dev)
{
	struct aql_device *adev = dev_get_drvdata(dev);

	guard(mutex)(&adev->lock);
	return aql_reset_restart(adev);
}

static DEFINE_SIMPLE_DEV_PM_OPS(aql_pm_ops, aql_pm_suspend, aql_pm_resume);

/* No MODULE_DEVICE_TABLE: the card is amdgpu's unless its owner loads this module. */
static const struct pci_device_id aql_pci_ids[] = {
	{ PCI_DEVICE(PCI_VENDOR_ID_ATI, 0x7448) },	/* Radeon Pro W7900 */
	{ PCI_DEVICE(PCI_VENDOR_ID_ATI, 0x744a) },	/* Radeon Pro W7900 Dual Slot */
	{ PCI_DEVICE(PCI_VENDOR_ID_ATI, 0x744b) },	/* has firmware of its own */
	{ PCI_DEVICE(PCI_VENDOR_ID_ATI, 0x744c) },	/* Radeon RX 7900 XT, XTX, GRE */
	{ PCI_DEVICE(PCI_VENDOR_ID_ATI, 0x745e) },	/* Radeon Pro W7800 */
	{}
};

static struct pci_driver aql_pci_driver = {
	.name = "aql",
	.id_table = aql_pci_ids,
	.probe = aql_pci_probe,
	.remove = aql_pci_remove,
	.shutdown = aql_pci_shutdown,
	.driver.pm = pm_sleep_ptr(&aql_pm_ops),
};
module_pci_driver(aql_pci_driver);

MODULE_DESCRIPTION("HSA AQL queues on AMD Navi 31");
MODULE_LICENSE("GPL");

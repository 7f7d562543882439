// SPDX-License-Identifier: GPL-2.0-only
/* Temperatures, power and fan speed, under amdgpu's names. The card is asked only on a read. */

#include <linux/device.h>
#include <linux/hwmon.h>
#include <linux/units.h>

#include "aql_device.h"
#include "aql_hwmon.h"

static const char * const aql_hwmon_labels[] = { "edge", "junction", "mem" };

static const struct hwmon_channel_info * const aql_hwmon_channels[] = {
	HWMON_CHANNEL_INFO(temp,
			   HWMON_T_INPUT | HWMON_T_LABEL,
			   HWMON_T_INPUT | HWMON_T_LABEL | HWMON_T_EMERGENCY,
			   HWMON_T_INPUT | HWMON_T_LABEL),
	HWMON_CHANNEL_INFO(power, HWMON_P_AVERAGE),
	HWMON_CHANNEL_INFO(fan, HWMON_F_INPUT),
	NULL
};

static umode_t aql_hwmon_is_visible(const void *data, enum hwmon_sensor_types type, u32 attribute,
				    int channel)
{
	return 0444;
}

static long aql_hwmon_value(const struct aql_hw_sensors *sensors, enum hwmon_sensor_types type,
			    u32 attribute, int channel)
{
	const long celsius[] = {
		sensors->edge_celsius, sensors->junction_celsius, sensors->memory_celsius,
	};

	if (type == hwmon_power)
		return (long)sensors->watts * MICROWATT_PER_WATT;
	if (type == hwmon_fan)
		return sensors->fan_rpm;
	if (attribute == hwmon_temp_emergency)
		return (long)sensors->limit_celsius * MILLIDEGREE_PER_DEGREE;
	return celsius[channel] * MILLIDEGREE_PER_DEGREE;
}

static int aql_hwmon_read(struct device *dev, enum hwmon_sensor_types type, u32 attribute,
			  int channel, long *value)
{
	struct aql_device *adev = dev_get_drvdata(dev);
	struct aql_hw_sensors sensors;
	int err;

	CLASS(aql_device_access, access)(adev);

	if (!access.granted)
		return aql_device_error(adev);

	err = aql_smu_read_sensors(adev->hw, &sensors);
	if (!err)
		*value = aql_hwmon_value(&sensors, type, attribute, channel);
	return err;
}

static int aql_hwmon_read_label(struct device *dev, enum hwmon_sensor_types type, u32 attribute,
				int channel, const char **label)
{
	*label = aql_hwmon_labels[channel];
	return 0;
}

static const struct hwmon_ops aql_hwmon_ops = {
	.is_visible = aql_hwmon_is_visible,
	.read = aql_hwmon_read,
	.read_string = aql_hwmon_read_label,
};

static const struct hwmon_chip_info aql_hwmon_chip = {
	.ops = &aql_hwmon_ops,
	.info = aql_hwmon_channels,
};

int aql_hwmon_register(struct aql_device *adev)
{
	if (!IS_REACHABLE(CONFIG_HWMON))
		return 0;

	return PTR_ERR_OR_ZERO(devm_hwmon_device_register_with_info(adev->drm.dev, KBUILD_MODNAME,
								    adev, &aql_hwmon_chip, NULL));
}

/* SPDX-License-Identifier: GPL-2.0-only */
/* The tests of hip_test.hip for textures and surfaces. */
#ifndef HIP_TEXTURES_H
#define HIP_TEXTURES_H

#include "sampling.h"

using floats = std::vector<float>;

enum class lookup { tex1d, tex2d, tex3d, layers1d, layers2d, level, gradient, gather };

struct texture_set {
	hipTextureObject_t with[SAMPLINGS];
};

__device__ static float4 look_up(lookup kind, hipTextureObject_t texture, float4 at)
{
	int layer = rintf(kind == lookup::layers1d ? at.y : at.z);

	switch (kind) {
	case lookup::tex1d:
		return tex1D<float4>(texture, at.x);
	case lookup::tex2d:
		return tex2D<float4>(texture, at.x, at.y);
	case lookup::tex3d:
		return tex3D<float4>(texture, at.x, at.y, at.z);
	case lookup::layers1d:
		return tex1DLayered<float4>(texture, at.x, layer);
	case lookup::layers2d:
		return tex2DLayered<float4>(texture, at.x, at.y, layer);
	case lookup::level:
		return tex2DLod<float4>(texture, at.x, at.y, at.x);
	case lookup::gradient:
		return tex1DGrad<float4>(texture, at.x, at.x, at.x);
	default:
		return tex2Dgather<float4>(texture, at.x, at.y, 1);
	}
}

/* Each block has a sampler of its own. The results replace the points. */
__global__ void sample_textures(lookup kind, texture_set textures, float4 *points)
{
	points[global_id()] = look_up(kind, textures.with[blockIdx.x], points[global_id()]);
}

template <typename T> static words as_words(const std::vector<T> &values)
{
	words bits(values.size() * sizeof(T) / 4);

	memcpy(bits.data(), values.data(), bits.size() * 4);
	return bits;
}

static floats as_floats(const words &bits)
{
	floats values(bits.size());

	memcpy(values.data(), bits.data(), bits.size() * 4);
	return values;
}

static floats image_values(const shape &shape)
{
	floats values(texel_count(&shape) * 4);

	for (size_t i = 0; i < values.size(); i++)
		values[i] = image_value(i);
	return values;
}

/* An array in the layout that the runtime chooses. */
struct device_array {
	hipResourceDesc resource = {};
	hipArray_t at = nullptr;

	explicit device_array(const shape &shape, unsigned int flags = 0)
	{
		const hipChannelFormatDesc format = hipCreateChannelDesc<float4>();
		size_t width = shape.size[0], height = shape.axes > 1 ? shape.size[1] : 0;
		size_t depth = shape.layered ? shape.size[shape.axes] :
			       shape.axes > 2 ? shape.size[2] : 0;
		floats values = image_values(shape);
		hipMemcpy3DParms copy = {};

		HIP(hipMalloc3DArray(&at, &format, make_hipExtent(width, height, depth),
				     flags | (shape.layered ? hipArrayLayered : 0)));
		copy.extent = make_hipExtent(width, shape.size[1], shape.size[2]);
		/* HIP 5 takes the layers of a 1D array as a copy's height. */
		if (runtime_version() >= 600 && shape.layered && shape.axes == 1)
			copy.extent = make_hipExtent(width, 1, depth);
		copy.srcPtr = make_hipPitchedPtr(values.data(), width * sizeof(float4), width,
						 copy.extent.height);
		copy.dstArray = at;
		copy.kind = hipMemcpyHostToDevice;
		HIP(hipMemcpy3D(&copy));
		resource.resType = hipResourceTypeArray;
		resource.res.array.array = at;
	}
	device_array(const device_array &) = delete;
	~device_array() { (void)hipFreeArray(at); }
};

static hipTextureObject_t create_texture(const hipResourceDesc &resource, const sampling &how)
{
	static const hipTextureAddressMode modes[] = {
		hipAddressModeClamp, hipAddressModeBorder, hipAddressModeWrap, hipAddressModeMirror,
	};
	hipTextureDesc description = {};
	hipTextureObject_t texture;

	std::fill_n(description.addressMode, 3, modes[how.mode]);
	description.filterMode = how.linear ? hipFilterModeLinear : hipFilterModePoint;
	description.normalizedCoords = how.normalized;
	HIP(hipCreateTextureObject(&texture, &resource, &description, nullptr));
	return texture;
}

/* POINTS points for each of the samplings, and what the GPU found at them. */
struct samples {
	floats points = floats(SAMPLINGS * POINTS * 4), results;

	samples(lookup kind, const shape &shape, const hipResourceDesc &resource)
	{
		texture_set textures;

		for (size_t i = 0; i < SAMPLINGS; i++)
			textures.with[i] = create_texture(resource, samplings[i]);
		for (size_t i = 0; i < SAMPLINGS * POINTS; i++)
			choose_point(&shape, &samplings[i / POINTS], i, &points[i * 4]);
		device_words buffer(as_words(points));
		sample_textures<<<SAMPLINGS, POINTS>>>(kind, textures, (float4 *)buffer.at);
		results = as_floats(buffer.read());
		for (hipTextureObject_t texture : textures.with)
			HIP(hipDestroyTextureObject(texture));
	}
};

static void expect_samples(lookup kind, const shape &shape, const hipResourceDesc &resource)
{
	const samples got(kind, shape, resource);

	for (size_t i = 0; i < SAMPLINGS; i++)
		EXPECT(samples_match(&shape, &samplings[i], &got.points[i * POINTS * 4],
				     &got.results[i * POINTS * 4]));
}

static void expect_array_samples(lookup kind, const shape &shape)
{
	expect_samples(kind, shape, device_array(shape).resource);
}

static void texture_1d()
{
	expect_array_samples(lookup::tex1d, { 1, false, { 37, 1, 1 } });
}

/* ROCr tiles these in blocks of 256 bytes, 4 KiB and 256 KiB. */
static void texture_2d()
{
	expect_array_samples(lookup::tex2d, { 2, false, { 7, 5, 1 } });
	expect_array_samples(lookup::tex2d, { 2, false, { 45, 30, 1 } });
	expect_array_samples(lookup::tex2d, { 2, false, { 200, 120, 1 } });
}

static void texture_3d()
{
	expect_array_samples(lookup::tex3d, { 3, false, { 7, 9, 10 } });
	expect_array_samples(lookup::tex3d, { 3, false, { 30, 29, 28 } });
}

static void texture_layers()
{
	expect_array_samples(lookup::layers1d, { 1, true, { 21, 5, 1 } });
	expect_array_samples(lookup::layers2d, { 2, true, { 29, 14, 3 } });
}

/* The pitch is larger than the least that the hardware would take. */
static void texture_pitched()
{
	const shape shape = { 2, false, { 21, 9, 1 } };
	const size_t row = 21 * 4, pitch = 768;
	hipResourceDesc resource = {};
	floats rows(9 * pitch / sizeof(float));

	for (size_t i = 0; i < 9 * row; i++)
		rows[i / row * pitch / sizeof(float) + i % row] = image_value(i);
	device_words memory(as_words(rows));
	resource.resType = hipResourceTypePitch2D;
	resource.res.pitch2D = { memory.at, hipCreateChannelDesc<float4>(), 21, 9, pitch };
	expect_samples(lookup::tex2d, shape, resource);
}

/* An array has one level, whichever is asked for. */
static void texture_levels()
{
	expect_array_samples(lookup::level, { 2, false, { 7, 5, 1 } });
	expect_array_samples(lookup::gradient, { 1, false, { 37, 1, 1 } });
}

/* HIP moves the point to a texel's corner unless the filter is linear, so only that is checked. */
static bool gathers_match(const shape &shape, const samples &got, int channel)
{
	static const int corners[4][2] = { { 0, 1 }, { 1, 1 }, { 1, 0 }, { 0, 0 } };

	for (size_t i = 0; i < got.results.size(); i++) {
		const sampling *how = &samplings[i / 4 / POINTS];
		const float *point = &got.points[i - i % 4];
		int at[3] = {};

		for (int axis = 0; axis < 2; axis++) {
			/* Where the image is mirrored, so is the order of the two texels. */
			bool reversed = how->mode == MIRROR && (int)floorf(point[axis]) % 2;
			const taps taps = find_taps(how, point[axis], shape.size[axis]);

			at[axis] = taps.texel[corners[i % 4][axis] ^ reversed];
		}
		if (how->linear && got.results[i] != texel_value(&shape, at, channel))
			return false;
	}
	return true;
}

/* Component 1 is green, but the headers of HIP 5.7 count from 1 and so gather red. */
static void texture_gather()
{
	const shape shape = { 2, false, { 7, 5, 1 } };
	const samples got(lookup::gather, shape, device_array(shape).resource);

	EXPECT(gathers_match(shape, got, 1) || gathers_match(shape, got, 0));
}

__global__ void fetch_texels(hipTextureObject_t texture, float4 *out)
{
	out[global_id()] = tex1Dfetch<float4>(texture, global_id());
}

/* Linear memory is a formatted buffer. Its bytes are read as fractions of 255. */
static void texture_fetch()
{
	const words values = pattern(256, 21);
	device_words memory(values), out(values.size() * 4);
	hipTextureDesc description = {};
	hipResourceDesc resource = {};
	hipTextureObject_t texture;

	resource.resType = hipResourceTypeLinear;
	resource.res.linear = { memory.at, hipCreateChannelDesc<uchar4>(), values.size() * 4 };
	description.readMode = hipReadModeNormalizedFloat;
	HIP(hipCreateTextureObject(&texture, &resource, &description, nullptr));
	fetch_texels<<<1, values.size()>>>(texture, (float4 *)out.at);
	const floats results = as_floats(out.read());
	HIP(hipDestroyTextureObject(texture));
	for (size_t i = 0; i < results.size(); i++)
		EXPECT(results[i] == (values[i / 4] >> i % 4 * 8 & 255) / 255.0f);
}

__global__ void add_row_numbers(hipSurfaceObject_t surface)
{
	float4 texel;

	surf2Dread(&texel, surface, threadIdx.x * sizeof(texel), blockIdx.x);
	surf2Dwrite(texel + (float)blockIdx.x, surface, threadIdx.x * sizeof(texel), blockIdx.x);
}

static void surface()
{
	const shape shape = { 2, false, { 45, 30, 1 } };
	const size_t row = 45 * sizeof(float4);
	device_array array(shape, hipArraySurfaceLoadStore);
	floats results(texel_count(&shape) * 4);
	hipSurfaceObject_t object;

	HIP(hipCreateSurfaceObject(&object, &array.resource));
	add_row_numbers<<<30, 45>>>(object);
	HIP(hipMemcpy2DFromArray(results.data(), row, array.at, 0, 0, row, 30,
				 hipMemcpyDeviceToHost));
	HIP(hipDestroySurfaceObject(object));
	for (size_t i = 0; i < results.size(); i++)
		EXPECT(results[i] == image_value(i) + i / 4 / 45);
}

#endif

// SPDX-License-Identifier: GPL-2.0-only
/* rocFFT against the definition of the transform, summed on the host in long double. */
#include <rocfft/rocfft.h>

#include <complex>
#include <limits>

#include "library_test.h"

using exact = std::complex<long double>;

/* rocFFT compiles the kernels for each of these as it makes the plan. */
struct transform {
	const char *name;
	rocfft_transform_type type;
	size_t width, height;
};

static const transform transforms[] = {
	{ "inverse, 3 * 5 * 7 points", rocfft_transform_type_complex_inverse, 105, 1 },
	{ "forward, 16 x 8 points", rocfft_transform_type_complex_forward, 16, 8 },
};

template <typename T>
static exact output_at(const transform &t, const std::vector<std::complex<T>> &input, size_t at)
{
	long double turn = t.type == rocfft_transform_type_complex_inverse ? 2 * M_PIl : -2 * M_PIl;
	exact sum = 0;

	for (size_t i = 0; i < input.size(); i++) {
		long double x = i % t.width * (at % t.width), y = i / t.width * (at / t.width);

		sum += exact(input[i]) * std::polar(1.0L, turn * (x / t.width + y / t.height));
	}
	return sum;
}

/* Returns the norm of the error over that of the right result. */
template <typename T>
static double relative_error(const transform &t, const std::vector<std::complex<T>> &input,
			     const std::vector<std::complex<T>> &output)
{
	long double error = 0, total = 0;

	for (size_t at = 0; at < output.size(); at++) {
		exact expected = output_at(t, input, at);

		error += std::norm(exact(output[at]) - expected);
		total += std::norm(expected);
	}
	return std::sqrt(error / total);
}

template <typename T> static void test_fft(const char *name, rocfft_precision precision)
{
	for (const transform &t : transforms) {
		const size_t lengths[] = { t.width, t.height };
		std::vector<std::complex<T>> input(t.width * t.height);
		rocfft_plan plan;

		for (auto &point : input)
			point = { T(random_between(-999, 999)), T(random_between(-999, 999)) };
		device_vector<std::complex<T>> data(input);
		void *buffers[] = { data.at };
		auto fft = [&] { MUST(rocfft_execute(plan, buffers, nullptr, nullptr)); };

		MUST(rocfft_plan_create(&plan, rocfft_placement_inplace, t.type, precision,
					t.height > 1 ? 2 : 1, lengths, 1, nullptr));
		/* The first call loads the kernels. */
		fft();
		data.write(input);
		uint64_t kernels = kernels_of(fft);
		double error = relative_error(t, input, data.read());

		/* An FFT's error grows with the logarithm of its length, which is at most 7. */
		ksft_print_msg("%lu kernels, relative error %g\n", kernels, error);
		ksft_test_result(kernels && error < 7 * std::numeric_limits<T>::epsilon(),
				 "%s, %s\n", name, t.name);
		MUST(rocfft_plan_destroy(plan));
	}
}

int main()
{
	ksft_print_header();
	ksft_set_plan(2 * std::size(transforms));
	MUST(rocfft_setup());
	test_fft<float>("single", rocfft_precision_single);
	test_fft<double>("double", rocfft_precision_double);
	MUST(rocfft_cleanup());
	ksft_finished();
}

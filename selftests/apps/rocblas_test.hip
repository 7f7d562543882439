// SPDX-License-Identifier: GPL-2.0-only
/*
 * rocBLAS's GEMM against the host: C = ALPHA * A * B + BETA * C, in column-major order.
 *
 * The inputs are integers, as large as they can be without any sum being rounded. The result then
 * does not depend on the order of the additions, and must be exact.
 */
#include <rocblas/rocblas.h>

#include "library_test.h"

constexpr int ALPHA = 2, BETA = -1;

struct shape {
	int m, n, k;
	bool transpose_a, transpose_b;
};

/* Whole tiles, then partial ones. rocBLAS has other kernels for each transposition. */
static const shape shapes[] = {
	{ 64, 64, 64, false, false },
	{ 67, 35, 50, false, false },
	{ 67, 35, 50, true, false },
	{ 67, 35, 50, false, true },
	{ 67, 35, 50, true, true },
};

static rocblas_handle handle;

template <typename T> static std::vector<T> random_matrix(int size, int largest)
{
	std::vector<T> matrix(size);

	for (T &element : matrix)
		element = T(float(random_between(-largest, largest)));
	return matrix;
}

template <typename T>
static int count_wrong(const shape &s, const std::vector<T> &a, const std::vector<T> &b,
		       const std::vector<T> &c, const std::vector<T> &result)
{
	int wrong = 0;

	for (int at = 0; at < s.m * s.n; at++) {
		int row = at % s.m, column = at / s.m;
		double sum = 0, expected;

		for (int i = 0; i < s.k; i++)
			sum += double(a[s.transpose_a ? row * s.k + i : i * s.m + row]) *
			       double(b[s.transpose_b ? i * s.n + column : column * s.k + i]);
		expected = ALPHA * sum + BETA * double(c[at]);
		if (double(result[at]) != expected && !wrong++)
			ksft_print_msg("row %d, column %d is %.17g, not %.17g\n", row, column,
				       double(result[at]), expected);
	}
	return wrong;
}

static rocblas_operation operation(bool transpose)
{
	return transpose ? rocblas_operation_transpose : rocblas_operation_none;
}

/* The matrices hold T, which rocBLAS calls @type. It adds in Sum, which it calls @sum_type. */
template <typename T, typename Sum>
static void test_gemm(const char *name, rocblas_datatype type, rocblas_datatype sum_type,
		      int largest)
{
	const Sum alpha = ALPHA, beta = BETA;

	for (const shape &s : shapes) {
		auto a = random_matrix<T>(s.m * s.k, largest);
		auto b = random_matrix<T>(s.k * s.n, largest);
		auto c = random_matrix<T>(s.m * s.n, largest);
		device_vector<T> gpu_a(a), gpu_b(b), gpu_c(c);
		auto gemm = [&] {
			MUST(rocblas_gemm_ex(handle, operation(s.transpose_a),
					     operation(s.transpose_b), s.m, s.n, s.k, &alpha,
					     gpu_a.at, type, s.transpose_a ? s.k : s.m,
					     gpu_b.at, type, s.transpose_b ? s.n : s.k, &beta,
					     gpu_c.at, type, s.m, gpu_c.at, type, s.m, sum_type,
					     rocblas_gemm_algo_standard, 0, 0));
		};

		/* The first call loads the kernel. */
		gemm();
		gpu_c.write(c);
		uint64_t kernels = kernels_of(gemm);
		int wrong = count_wrong(s, a, b, c, gpu_c.read());

		ksft_print_msg("%lu kernels, %d wrong elements\n", kernels, wrong);
		ksft_test_result(kernels && !wrong, "%s, %c%c, %d x %d x %d\n", name,
				 "NT"[s.transpose_a], "NT"[s.transpose_b], s.m, s.n, s.k);
	}
}

int main()
{
	const rocblas_datatype f16 = rocblas_datatype_f16_r, bf16 = rocblas_datatype_bf16_r;
	const rocblas_datatype f32 = rocblas_datatype_f32_r, f64 = rocblas_datatype_f64_r;

	ksft_print_header();
	ksft_set_plan(5 * std::size(shapes));
	MUST(rocblas_create_handle(&handle));
	test_gemm<_Float16, _Float16>("half", f16, f16, 3);
	test_gemm<_Float16, float>("half with single sums", f16, f32, 3);
	test_gemm<rocblas_bfloat16, float>("bfloat16", bf16, f32, 1);
	test_gemm<float, float>("single", f32, f32, 255);
	test_gemm<double, double>("double", f64, f64, 1 << 22);
	MUST(rocblas_destroy_handle(handle));
	ksft_finished();
}

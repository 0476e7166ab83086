$(call bench_case,image16k-p256,$(BENCH_CORES),image.c,image-p256)

$(call bench_case,dnssec-cold,$(BENCH_CORES),dnssec.c,dnssec-cold,-DP256)
$(call bench_case,dnssec-rsa,$(BENCH_CORES),dnssec.c,dnssec-rsa)

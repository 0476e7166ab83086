/*
 * Which assembly kernels this build uses. Assembly files include this too.
 *
 * Every kernel has a C twin named <kernel>_portable, which is always compiled so that tests can
 * compare the two. Define TOW_PORTABLE to build without assembly.
 */
#ifndef TOW_CORE_ARCH_H
#define TOW_CORE_ARCH_H

#if defined(TOW_PORTABLE)
#elif defined(__ARM_ARCH_6M__) && defined(__ARMEL__)
#define TOW_ARCH_ARMV6M
#elif defined(__AVR__) && defined(__AVR_HAVE_MUL__)
#define TOW_ARCH_AVR
#endif

#endif

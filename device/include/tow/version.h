/* The version of libtow, tow-device and towrope. */
#ifndef TOW_VERSION_H
#define TOW_VERSION_H

#define TOW_VERSION "0.1.0"

#endif

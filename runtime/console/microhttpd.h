#pragma once

#include "core/library.h"
#include <microhttpd.h>

#define MICROHTTPD_FUNCTIONS(F)                                                                    \
    F(MHD_start_daemon)                                                                            \
    F(MHD_stop_daemon)                                                                             \
    F(MHD_get_connection_info)                                                                     \
    F(MHD_get_connection_values_n)                                                                 \
    F(MHD_lookup_connection_value)                                                                 \
    F(MHD_create_response_from_buffer)                                                             \
    F(MHD_create_response_from_fd64)                                                               \
    F(MHD_add_response_header)                                                                     \
    F(MHD_queue_response)                                                                          \
    F(MHD_destroy_response)

LIBRARY_DECLARE(Microhttpd, mhd, MICROHTTPD_FUNCTIONS);

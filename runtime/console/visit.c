#include "console/visit.h"

#include "console/traffic.h"
#include "core/clock.h"
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* Hanging up on a body can cost the client our reply, so a short one is read and dropped. */
    LONGEST_DROPPED = 1 << 16,
    /* What a byte of a body or a reply adds to the deadline: about 8 KB a second keeps a client
       ahead. */
    NANOS_PER_BYTE = 120000,
};

/* On every reply that does not set its own. */
static const char *const USUAL_HEADERS[][2] = {
    {"Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'; sandbox"},
    {"Cache-Control", "no-store"},
    {"X-Content-Type-Options", "nosniff"},
    {"X-Frame-Options", "DENY"},
    {"Referrer-Policy", "no-referrer"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
};

void visit_await(Visit *visit) {
    if (visit->upload >= 0) close(visit->upload);
    visit->upload = -1;
    visit->started = 0;
    exchange_clear(&visit->exchange);
    visit->deadline = clock_nanoseconds() + visit->patience;
}

static struct MHD_Response *response_of(Exchange *exchange, uint64_t *size) {
    struct stat about;
    *size = exchange->reply.length;
    if (exchange->file < 0)
        return mhd.MHD_create_response_from_buffer(exchange->reply.length, exchange->reply.bytes,
                                                   MHD_RESPMEM_MUST_COPY);
    if (fstat(exchange->file, &about) != 0) return NULL;
    *size = (uint64_t)about.st_size;
    struct MHD_Response *response = mhd.MHD_create_response_from_fd64(*size, exchange->file);
    if (response) exchange->file = -1; /* the response closes it */
    return response;
}

static enum MHD_Result send_reply(Visit *visit, struct MHD_Connection *connection) {
    Exchange *exchange = &visit->exchange;
    const Options *headers = &exchange->reply_headers;
    uint64_t size;
    struct MHD_Response *response = response_of(exchange, &size);
    if (!response) return MHD_NO;
    visit->deadline = clock_nanoseconds() + visit->patience + size * NANOS_PER_BYTE;
    for (const Option *header = headers->items; header != headers->items + headers->count; header++)
        mhd.MHD_add_response_header(response, header->key, header->value.bytes);
    for (size_t i = 0; i < COUNT_OF(USUAL_HEADERS); i++)
        if (!options_count(headers, USUAL_HEADERS[i][0]))
            mhd.MHD_add_response_header(response, USUAL_HEADERS[i][0], USUAL_HEADERS[i][1]);
    if (exchange->upload[0]) unlink(exchange->upload);
    traffic_note(exchange->route, exchange->status, clock_nanoseconds() - visit->started);
    enum MHD_Result result =
        mhd.MHD_queue_response(connection, (unsigned)exchange->status, response);
    mhd.MHD_destroy_response(response);
    return result;
}

static enum MHD_Result take_header(void *headers, enum MHD_ValueKind kind, const char *name,
                                   size_t name_length, const char *value, size_t length) {
    options_add(headers, name, value ? value : "", length);
    return MHD_YES;
}

static void refuse_upload(Exchange *exchange) {
    fprintf(stderr, "djlua: cannot write %s: %m\n", exchange->upload);
    exchange_refuse(exchange, 507, "disk_full", "The console could not store the upload.");
}

static enum MHD_Result take_head(Visit *visit, struct MHD_Connection *connection,
                                 const char *method) {
    Exchange *exchange = &visit->exchange;
    visit->deadline = 0;
    visit->started = clock_nanoseconds();
    exchange->briefing = visit->briefing;
    exchange->address = visit->address;
    exchange->method = method;
    mhd.MHD_get_connection_values_n(connection, MHD_HEADER_KIND, take_header, &exchange->headers);
    if (mhd.MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Transfer-Encoding")) {
        exchange_refuse(exchange, 411, "length_required", "Send the body with a Content-Length.");
        return send_reply(visit, connection);
    }
    const char *length =
        mhd.MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Content-Length");
    exchange->length = length ? strtoull(length, NULL, 10) : 0;

    clerks_serve(visit->clerks, LANE_DOOR, "admit", exchange);
    if (!exchange->status && exchange->upload[0]) {
        visit->upload = open(exchange->upload, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        if (visit->upload < 0) refuse_upload(exchange);
    }
    if (exchange->status && exchange->length > LONGEST_DROPPED)
        return send_reply(visit, connection);
    visit->deadline = clock_nanoseconds() + visit->patience;
    return MHD_YES;
}

static void take_part(Visit *visit, const char *bytes, size_t length) {
    Exchange *exchange = &visit->exchange;
    visit->deadline += length * NANOS_PER_BYTE;
    if (!exchange->status && visit->upload < 0)
        buffer_append(&exchange->body, (Text){bytes, length});
    while (!exchange->status && visit->upload >= 0 && length) {
        ssize_t written = write(visit->upload, bytes, length);
        if (written > 0) bytes += written, length -= (size_t)written;
        else if (errno != EINTR) refuse_upload(exchange);
    }
}

enum MHD_Result visit_receive(Visit *visit, struct MHD_Connection *connection, const char *method,
                              const char *bytes, size_t *length) {
    Exchange *exchange = &visit->exchange;
    if (!visit->started) return take_head(visit, connection, method);
    if (*length) {
        take_part(visit, bytes, *length);
        *length = 0;
        return MHD_YES;
    }
    visit->deadline = 0;
    /* Or a power cut could leave a record of the file without its bytes. */
    if (!exchange->status && visit->upload >= 0 && fdatasync(visit->upload) != 0)
        refuse_upload(exchange);
    if (!exchange->status)
        clerks_serve(visit->clerks, (ConsoleLane)exchange->lane, "answer", exchange);
    return send_reply(visit, connection);
}

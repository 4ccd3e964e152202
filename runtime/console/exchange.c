#include "console/exchange.h"

#include "core/memory.h"
#include <fcntl.h>
#include <unistd.h>

void exchange_write(Exchange *exchange, const char *bytes, size_t length) {
    buffer_append(&exchange->reply, (Text){bytes, length});
}

static void forget_reply(Exchange *exchange) {
    options_free(&exchange->reply_headers);
    buffer_free(&exchange->reply);
    if (exchange->file >= 0) close(exchange->file);
    exchange->reply_headers = (Options){0};
    exchange->reply = (Buffer){0};
    exchange->file = -1;
}

Status exchange_send_file(Exchange *exchange, const char *path, Error *error) {
    exchange->file = open(path, O_RDONLY | O_CLOEXEC);
    return exchange->file < 0 ? FAIL_ERRNO(error, "cannot open %s", path) : OK;
}

void exchange_refuse(Exchange *exchange, int status, const char *code, const char *message) {
    forget_reply(exchange);
    exchange->status = status;
    options_set(&exchange->reply_headers, "Content-Type", "application/json");
    buffer_printf(&exchange->reply, "{\"error\":{\"code\":\"%s\",\"message\":\"%s\"}}", code,
                  message);
}

void exchange_clear(Exchange *exchange) {
    forget_reply(exchange);
    if (exchange->upload[0]) unlink(exchange->upload);
    memory_free(exchange->target);
    options_free(&exchange->headers);
    buffer_free(&exchange->body);
    *exchange = (Exchange){.file = -1};
}

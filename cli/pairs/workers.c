/* The worker processes. Each is started when first needed, answers its tasks in order, and is replaced if it dies. */
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/pairs/pairs.h"

/* A worker has tasks in hand, so that it never waits for the next. */
enum { MOST_IN_HAND = 4, MOST_CPU_SECONDS = 30, LONGEST_WAIT_MILLISECONDS = 100 };

typedef struct {
    uint64_t number;
    Task task;
} Assignment;

typedef struct {
    pid_t process; /* 0 while it has none */
    Assignment in_hand[MOST_IN_HAND];
    int count;
} Worker;

struct Workers {
    Context *cx;
    const Settings *settings;
    Worker *all;
    struct pollfd *sockets;
    int in_hand;
};

/* It comes ahead of the two texts, which have their NULs. */
typedef struct {
    size_t record_bytes, remark_bytes;
} Envelope;

static bool read_exactly(int descriptor, void *bytes, size_t length) {
    for (char *at = bytes; length > 0;) {
        ssize_t got = read(descriptor, at, length);
        if (got == 0 || (got < 0 && errno != EINTR)) return false;
        at += got < 0 ? 0 : got;
        length -= got < 0 ? 0 : (size_t)got;
    }
    return true;
}

/* ---- In a worker */

typedef struct {
    Context *cx;
    const Settings *settings;
    int socket;
    Task task;
    Context lender;
} Shift;

static void answer(Context *cx, void *data) {
    Shift *shift = data;
    Outcome outcome = work_on(cx, &shift->lender, shift->settings, shift->task);
    Envelope envelope = {strlen(outcome.record) + 1, strlen(outcome.remark) + 1};
    Text message = {.arena = &cx->arena};
    text_append(&message, (const char *)&envelope, sizeof envelope);
    text_append(&message, outcome.record, envelope.record_bytes);
    text_append(&message, outcome.remark, envelope.remark_bytes);
    akc_write_unbuffered(shift->socket, message.data, message.length);
}

/* The limit is on CPU time, so that a busy machine gives the same records. */
static void answer_all(void *data) {
    Shift *shift = data;
    context_init(&shift->lender);
    while (read_exactly(shift->socket, &shift->task, sizeof shift->task)) {
        setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = MOST_CPU_SECONDS}, NULL);
        with_new_context(shift->cx, answer, shift);
    }
}

/* The first process reports a crash, in the record and in its turn. */
_Noreturn static void be_worker(const Workers *workers, int socket) {
    static const int fatal_signals[] = {SIGPROF, SIGTERM, SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_DUMPABLE, 0);
    signal(SIGINT, SIG_IGN);
    for (int i = 0; i < COUNT_OF(fatal_signals); i++) signal(fatal_signals[i], SIG_DFL);
    for (int i = 0; i < workers->settings->jobs; i++)
        if (workers->sockets[i].fd >= 0) close(workers->sockets[i].fd);
    Shift shift = {workers->cx, workers->settings, .socket = socket};
    _exit(context_try(workers->cx, answer_all, &shift) ? STATUS_OK : STATUS_ERROR);
}

/* ---- In the first process */

Workers *workers_new(Context *cx, const Settings *settings) {
    Workers *workers = NEW(&cx->arena, Workers);
    *workers = (Workers){cx, settings, NEW_ARRAY(&cx->arena, Worker, settings->jobs),
                         NEW_ARRAY(&cx->arena, struct pollfd, settings->jobs), 0};
    for (int i = 0; i < settings->jobs; i++) workers->sockets[i] = (struct pollfd){-1, .events = POLLIN};
    return workers;
}

static void start(Workers *workers, int index) {
    int ends[2];
    pid_t process = -1;
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0) {
        workers->sockets[index].fd = ends[0];
        process = fork();
    }
    if (process < 0)
        refuse(workers->cx, STATUS_ERROR, "ask for fewer --jobs", "cannot start a job: %s", strerror(errno));
    if (process == 0) be_worker(workers, ends[1]);
    close(ends[1]);
    workers->all[index].process = process;
}

/* Returns its wait status. */
static int stop(Workers *workers, int index) {
    Worker *worker = &workers->all[index];
    int status = 0;
    kill(worker->process, SIGKILL);
    while (waitpid(worker->process, &status, 0) < 0 && errno == EINTR) continue;
    close(workers->sockets[index].fd);
    workers->sockets[index].fd = -1;
    workers->in_hand -= worker->count;
    *worker = (Worker){0};
    return status;
}

bool workers_have_room(const Workers *workers) {
    return workers->in_hand < MOST_IN_HAND * workers->settings->jobs;
}

/* If the worker has just died, the write fails, and its end shows at the next read. */
void workers_submit(Workers *workers, uint64_t number, Task task) {
    int idlest = 0;
    for (int i = 1; i < workers->settings->jobs; i++)
        if (workers->all[i].count < workers->all[idlest].count) idlest = i;
    Worker *worker = &workers->all[idlest];
    if (!worker->process) start(workers, idlest);
    worker->in_hand[worker->count++] = (Assignment){number, task};
    workers->in_hand++;
    akc_write_unbuffered(workers->sockets[idlest].fd, (const char *)&task, sizeof task);
}

typedef struct {
    Workers *workers;
    int index;
    Receiver *receive;
    void *context;
} Collection;

static const char *cause_of_death(Arena *arena, int status) {
    if (!WIFSIGNALED(status)) return "akc: error: its job ran out of memory, or lost its file\n";
    if (WTERMSIG(status) == SIGPROF)
        return arena_printf(arena, "akc: error: it took more than %d seconds\n", MOST_CPU_SECONDS);
    return arena_printf(arena, "akc: internal error: its job ended with signal %d (%s)\n", WTERMSIG(status),
                        strsignal(WTERMSIG(status)));
}

/* A worker that was ended from outside says nothing about its task, which --resume must be free to do again. */
static void replace(Context *cx, const Collection *c) {
    Workers *workers = c->workers;
    Worker dead = workers->all[c->index];
    int status = stop(workers, c->index);
    if (WIFSIGNALED(status) && (WTERMSIG(status) == SIGKILL || WTERMSIG(status) == SIGTERM)) {
        is_interrupted = true;
        return;
    }
    for (int i = 1; i < dead.count; i++) workers_submit(workers, dead.in_hand[i].number, dead.in_hand[i].task);
    if (dead.count)
        c->receive(c->context, dead.in_hand[0].number,
                   give_up_on(cx, workers->settings, dead.in_hand[0].task, cause_of_death(&cx->arena, status)));
}

static void collect_one(Context *cx, void *data) {
    const Collection *c = data;
    Worker *worker = &c->workers->all[c->index];
    int socket = c->workers->sockets[c->index].fd;
    Envelope envelope;
    char *texts = NULL;
    if (read_exactly(socket, &envelope, sizeof envelope))
        texts = arena_alloc(&cx->arena, envelope.record_bytes + envelope.remark_bytes);
    if (!texts || !read_exactly(socket, texts, envelope.record_bytes + envelope.remark_bytes)) {
        replace(cx, c);
        return;
    }
    uint64_t number = worker->in_hand[0].number;
    memmove(worker->in_hand, worker->in_hand + 1, (size_t)--worker->count * sizeof *worker->in_hand);
    c->workers->in_hand--;
    c->receive(c->context, number, (Outcome){texts, texts + envelope.record_bytes});
}

void workers_collect(Workers *workers, Receiver *receive, void *context) {
    if (poll(workers->sockets, (nfds_t)workers->settings->jobs, LONGEST_WAIT_MILLISECONDS) <= 0) return;
    for (int i = 0; i < workers->settings->jobs && !is_interrupted; i++)
        if (workers->sockets[i].revents)
            with_new_context(workers->cx, collect_one, &(Collection){workers, i, receive, context});
}

void workers_stop(Workers *workers) {
    for (int i = 0; i < workers->settings->jobs; i++)
        if (workers->all[i].process) stop(workers, i);
}

/* What the unit tests share. */
#include "tests/unit/harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

const AkcSite test_sites[SITE_COUNT] = {
    [SITE_RUNTIME] = {NULL, NULL, "a.py:1:1", "<line 1>\n", "called from a.py:1\n", NULL},
    [SITE_INDEX] = {"IndexError", "index {i}", "a.py:2:5", "<line 2>\n", "called from a.py:2\n", "check it"},
    [SITE_TEXT] = {"ValueError", "{s}", "a.py:3:1", "<line 3>\n", "called from a.py:3\n", NULL},
    [SITE_CALL] = {NULL, NULL, "a.py:4:1", "<line 4>\n", "called from a.py:4\n", NULL},
    [SITE_OTHER_CALL] = {NULL, NULL, "a.py:5:1", "<line 5>\n", "called from a.py:5\n", NULL},
};

AkcOutcome run_on_cpu(AkcEntryFn entry, uint64_t *words, AkcRegion region, int threads) {
    AkcProgram program = {test_sites, &region, SITE_COUNT, 1, NULL, 0};
    return akc_run(&program, entry, words, (AkcRunOptions){.threads = threads});
}

void assert_outcome(AkcOutcome outcome, int status, const char *message) {
    assert_string_equal(outcome.message ? outcome.message : "(none)", message ? message : "(none)");
    assert_int_equal(outcome.status, status);
    free(outcome.message);
}

void assert_outcome_mentions(AkcOutcome outcome, int status, const char *part) {
    const char *message = outcome.message ? outcome.message : "(none)";
    if (!strstr(message, part)) fail_msg("no \"%s\" in: %s", part, message);
    assert_int_equal(outcome.status, status);
    free(outcome.message);
}

void in_child(void (*body)(void)) {
    fflush(NULL);
    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        setenv("CMOCKA_TEST_ABORT", "1", true); /* or the child would go on to the next test */
        body();
        _exit(0);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

void combine_in_order(uint64_t *left, const uint64_t *right) {
    *left = (*left ^ *left >> 29) * 0x9e3779b97f4a7c15 + *right;
}

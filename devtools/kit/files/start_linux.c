/* Runs the script beside it. File managers start a program on a double click, but open a script in an editor. */
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

int main(int count, char **arguments) {
    char own[PATH_MAX] = "", script[PATH_MAX];
    if (readlink("/proc/self/exe", own, sizeof own - 1) > 0) {
        snprintf(script, sizeof script, "%s/sgsandbox", dirname(own));
        execl("/bin/sh", "sh", script, "--double-click", count > 1 ? arguments[1] : NULL, NULL);
    }
    perror("sgsandbox");
    return 1;
}

/* voroflip_manual man|bash|zsh|fish FILE */
#include "manual.h"

#include <stdio.h>
#include <string.h>

int main(int argc, char **argv)
{
    static const struct {
        const char *kind;
        void (*write)(void);
    } writers[] = {{"man", write_man_page},
                   {"bash", write_bash_completion},
                   {"zsh", write_zsh_completion},
                   {"fish", write_fish_completion}};
    for (size_t i = 0; argc == 3 && i < sizeof writers / sizeof *writers; i++) {
        if (strcmp(argv[1], writers[i].kind) != 0)
            continue;
        if (freopen(argv[2], "w", stdout)) {
            writers[i].write();
            if (fflush(stdout) == 0 && !ferror(stdout))
                return 0;
        }
        perror(argv[2]);
        return 1;
    }
    fputs("usage: voroflip_manual man|bash|zsh|fish FILE\n", stderr);
    return 2;
}

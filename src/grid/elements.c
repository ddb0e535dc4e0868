/* Van der Waals radii: Bondi, J. Phys. Chem. 68, 441 (1964), and for the main-group elements that
 * he leaves out, Mantina and others, J. Phys. Chem. A 113, 5806 (2009). */
#include "voroflip_grid.h"

#include <ctype.h>
#include <string.h>

#define UNLISTED_RADIUS 2.0

/* Those of proteins come first. */
static const struct {
    char symbol[3];
    double radius;
} listed[] = {{"C", 1.70},  {"H", 1.20},  {"O", 1.52},  {"N", 1.55},  {"S", 1.80},  {"P", 1.80},
              {"D", 1.20},  {"HE", 1.40}, {"LI", 1.82}, {"BE", 1.53}, {"B", 1.92},  {"F", 1.47},
              {"NE", 1.54}, {"NA", 2.27}, {"MG", 1.73}, {"AL", 1.84}, {"SI", 2.10}, {"CL", 1.75},
              {"AR", 1.88}, {"K", 2.75},  {"CA", 2.31}, {"NI", 1.63}, {"CU", 1.40}, {"ZN", 1.39},
              {"GA", 1.87}, {"GE", 2.11}, {"AS", 1.85}, {"SE", 1.90}, {"BR", 1.85}, {"KR", 2.02},
              {"RB", 3.03}, {"SR", 2.49}, {"PD", 1.63}, {"AG", 1.72}, {"CD", 1.58}, {"IN", 1.93},
              {"SN", 2.17}, {"SB", 2.06}, {"TE", 2.06}, {"I", 1.98},  {"XE", 2.16}, {"CS", 3.43},
              {"BA", 2.68}, {"PT", 1.75}, {"AU", 1.66}, {"HG", 1.55}, {"TL", 1.96}, {"PB", 2.02},
              {"BI", 2.07}, {"U", 1.86}};

static const char unlisted[] =
    " SC TI V CR MN FE CO Y ZR NB MO TC RU RH LA CE PR ND PM SM EU GD TB "
    "DY HO ER TM YB LU HF TA W RE OS IR PO AT RN FR RA AC TH PA NP PU AM "
    "CM BK CF ES FM MD NO LR ";

double vf_element_radius(const char *symbol)
{
    const size_t length = symbol ? strnlen(symbol, 3) : 0;
    char word[5] = " ";
    for (size_t i = 0; i < length; i++) {
        if (length > 2 || !isalpha((unsigned char)symbol[i]))
            return 0;
        word[1 + i] = (char)toupper((unsigned char)symbol[i]);
    }
    for (size_t i = 0; i < sizeof listed / sizeof *listed; i++)
        if (word[1] == listed[i].symbol[0] && word[2] == listed[i].symbol[1])
            return listed[i].radius;
    word[1 + length] = ' ';
    return strstr(unlisted, word) ? UNLISTED_RADIUS : 0;
}

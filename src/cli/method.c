/* The options that say how droplets are linked and matched. */
#include "cli/method.h"

#include "io/try.h"

static vf_status check_rule(const vf_tracker_config *config, bool points)
{
    const vf_neighbours rule = config->neighbours;
    if (points && (rule == VF_NEIGHBOURS_DIGITAL || rule == VF_NEIGHBOURS_CONTACT))
        return vf_fail(VF_ERROR_INPUT,
                       "--neighbours %s needs the sites of a field, but the input is points; "
                       "delaunay would work, and so would laguerre if they have radii",
                       vf_neighbours_name(rule));
    if (rule == VF_NEIGHBOURS_DIGITAL && config->dim == 3)
        return vf_fail(VF_ERROR_INPUT, "--neighbours digital is for 2D fields; in 3D, delaunay, "
                                       "laguerre and contact would work");
    return VF_OK;
}

/* Only labelled or separated droplets can share a side, which a gap of 0 asks for. */
static vf_status parse_gap(const cli_arguments *arguments, vf_tracker_config *config)
{
    const bool given = cli_given(arguments, "gap"),
               contact = config->neighbours == VF_NEIGHBOURS_CONTACT;
    if (given && !contact)
        return vf_fail(VF_ERROR_INPUT, "--gap is for --neighbours contact");
    if (!given && contact && !config->labelled && config->separate == 0)
        return vf_fail(VF_ERROR_INPUT, "--neighbours contact needs --gap G, the thickest film that "
                                       "counts as a contact, in sites; try 3");
    return cli_real(arguments, "gap", &config->gap);
}

vf_status cli_parse_method(const cli_arguments *arguments, bool points, vf_tracker_config *config)
{
    int rule = VF_NEIGHBOURS_DELAUNAY, matching = VF_MATCH_FLOW; /* the words are in enum order */
    TRY(cli_choice(arguments, "neighbours", &rule));
    TRY(cli_choice(arguments, "match", &matching));
    config->neighbours = (vf_neighbours)rule;
    config->matching = (vf_matching)matching;
    TRY(check_rule(config, points));
    TRY(cli_positive(arguments, "max-move", &config->max_move));
    return parse_gap(arguments, config);
}

void cli_describe_method(const vf_tracker_config *config, vf_run_header *header)
{
    vf_run_set_text(header, "neighbours", vf_neighbours_name(config->neighbours));
    vf_run_set_real(header, "gap", config->gap);
    vf_run_set_text(header, "match", config->matching == VF_MATCH_FLOW ? "flow" : "nearest");
    vf_run_set_real(header, "max_move", config->max_move);
}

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

vf_status cli_parse_method(const cli_arguments *arguments, bool points, vf_tracker_config *config)
{
    int rule = VF_NEIGHBOURS_DELAUNAY, matching = VF_MATCH_FLOW; /* the words are in enum order */
    TRY(cli_choice(arguments, "neighbours", &rule));
    TRY(cli_choice(arguments, "match", &matching));
    config->neighbours = (vf_neighbours)rule;
    config->matching = (vf_matching)matching;
    TRY(check_rule(config, points));
    TRY(cli_positive(arguments, "max-move", &config->max_move));
    TRY(cli_real(arguments, "gap", &config->gap));
    if (rule != VF_NEIGHBOURS_CONTACT && cli_given(arguments, "gap"))
        return vf_fail(VF_ERROR_INPUT, "--gap is for --neighbours contact");
    return VF_OK;
}

void cli_describe_method(const vf_tracker_config *config, vf_run_header *header)
{
    vf_run_set_text(header, "neighbours", vf_neighbours_name(config->neighbours));
    vf_run_set_real(header, "gap", config->gap);
    vf_run_set_text(header, "match", config->matching == VF_MATCH_FLOW ? "flow" : "nearest");
    vf_run_set_real(header, "max_move", config->max_move);
}

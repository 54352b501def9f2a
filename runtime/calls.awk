# Turns the rows of calls.def into C prototypes, so that a definition that differs from its row does not compile.
BEGIN {
    FS = "\""
    type["v"] = "void"
    type["b"] = type["i"] = "int64_t"
    type["d"] = "double"
    type["B"] = type["R"] = type["S"] = type["L"] = type["o"] = "AkcObject *"
    type["t"] = "const char *"
    type["p"] = "void *"
    type["w"] = "const uint64_t *"
    print "/* Generated from runtime/calls.def. */"
    print "#pragma once"
    print "#include \"runtime/runtime.h\""
}

function add(parameter) {
    parameters = parameters (parameters == "" ? "" : ", ") parameter
}

/^CALL\(/ {
    name = substr($1, 6, index($1, ",") - 6)
    effects = substr($5, 1, index($5, ")"))
    fails = effects ~ /FAILS/
    parameters = ""
    if (fails || effects ~ /THREAD/) add("AkcThread *")
    if (fails) add("int64_t")
    for (i = 1; i <= length($4); i++) add(type[substr($4, i, 1)])
    if (fails && $2 != "v") add(type[$2] "*")
    printf "%s akc_rt_%s(%s);\n", fails ? "int32_t" : type[$2], name, parameters == "" ? "void" : parameters
}

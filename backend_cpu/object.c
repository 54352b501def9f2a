/* From a module to an object file: its code, the tables that a JIT would keep in memory, and a way in.
 *
 * It is one LLVM module in which only the way in is visible, so any number of objects link into one program. That way
 * in is plain x86-64, since it runs before the runtime has checked the CPU. */
#include <stddef.h>

#include "backend_cpu/host.h"
#include "backend_cpu/object.h"

typedef struct {
    Lowering l;
    Arena *arena;
    Map strings;
} Packer;

/* ---- Constants. A record is a copy of one of the runtime's structs, word by word, with its pointers replaced. */

typedef VEC(LLVMValueRef) Record;

static Record record_of(Packer *p, const void *data, size_t size) {
    Record record = {0};
    for (size_t at = 0; at < size; at += sizeof(int64_t)) {
        int64_t word;
        memcpy(&word, (const char *)data + at, sizeof word);
        PUSH(p->arena, record, const_i64(&p->l, word));
    }
    return record;
}

#define FIELD(record, Struct, name) (record).items[offsetof(Struct, name) / sizeof(int64_t)]

static LLVMValueRef as_struct(Packer *p, Record record) {
    return LLVMConstStructInContext(p->l.part->context, record.items, (unsigned)record.count, false);
}

static LLVMValueRef add_global(Packer *p, const char *name, LLVMValueRef contents) {
    LLVMValueRef global = LLVMAddGlobal(p->l.part->module, LLVMTypeOf(contents), name);
    LLVMSetInitializer(global, contents);
    LLVMSetGlobalConstant(global, true);
    LLVMSetLinkage(global, LLVMPrivateLinkage);
    LLVMSetAlignment(global, sizeof(int64_t));
    return global;
}

static LLVMValueRef add_bytes(Packer *p, const void *bytes, size_t length) {
    if (!bytes) return LLVMConstNull(p->l.pointer);
    LLVMValueRef *known = (LLVMValueRef *)map_slot(&p->strings, bytes, length);
    if (!*known)
        *known = add_global(p, "", LLVMConstStringInContext(p->l.part->context, bytes, (unsigned)length, false));
    return *known;
}

static LLVMValueRef add_string(Packer *p, const char *text) {
    return add_bytes(p, text, text ? strlen(text) : 0);
}

static LLVMValueRef add_sites(Packer *p, const AkcProgram *program) {
    Record all = {0};
    for (int i = 0; i < program->site_count; i++) {
        const AkcSite *site = &program->sites[i];
        Record record = record_of(p, site, sizeof *site);
        FIELD(record, AkcSite, kind) = add_string(p, site->kind);
        FIELD(record, AkcSite, message) = add_string(p, site->message);
        FIELD(record, AkcSite, position) = add_string(p, site->position);
        FIELD(record, AkcSite, excerpt) = add_string(p, site->excerpt);
        FIELD(record, AkcSite, as_call) = add_string(p, site->as_call);
        FIELD(record, AkcSite, hint) = add_string(p, site->hint);
        PUSH(p->arena, all, as_struct(p, record));
    }
    return add_global(p, "sites", as_struct(p, all));
}

static LLVMValueRef add_regions(Packer *p, const AkcProgram *program) {
    enum { PARAMETERS_BEFORE_CAPTURES = 2 };
    Record all = {0};
    for (int i = 0; i < program->region_count; i++) {
        const AkcRegion *region = &program->regions[i];
        size_t captures = (size_t)region->capture_count;
        Record record = record_of(p, region, sizeof *region);
        FIELD(record, AkcRegion, kernel) = add_string(p, region->kernel);
        FIELD(record, AkcRegion, access) = add_bytes(p, region->access, captures);
        FIELD(record, AkcRegion, takes) = add_bytes(p, region->takes, PARAMETERS_BEFORE_CAPTURES + captures);
        FIELD(record, AkcRegion, offsets) = add_bytes(p, region->offsets, captures * sizeof *region->offsets);
        PUSH(p->arena, all, as_struct(p, record));
    }
    return add_global(p, "regions", as_struct(p, all));
}

static LLVMValueRef add_image(Packer *p, const ObjectPlan *plan) {
    Backend *backend = p->l.backend;
    AkcImage image = {.program = backend_program(backend, plan->ptx),
                      .features = (int32_t)target_features(backend->module),
                      .placement = (int32_t)plan->placement};
    Record record = record_of(p, &image, sizeof image);
    FIELD(record, AkcImage, version) = add_string(p, AKC_VERSION);
    FIELD(record, AkcImage, program.sites) = add_sites(p, &image.program);
    FIELD(record, AkcImage, program.regions) = add_regions(p, &image.program);
    FIELD(record, AkcImage, program.ptx) = add_string(p, image.program.ptx);
    FIELD(record, AkcImage, script) = declare_function(&p->l, plan->script);
    return add_global(p, "image", as_struct(p, record));
}

/* ---- Code */

static void lower_functions(Packer *p) {
    Lowering *l = &p->l;
    const Module *module = l->backend->module;
    const char *modest_features = host_features(module, false);
    EACH (i, module->funcs) {
        Func *fn = module->funcs.items[i];
        if (fn->kind == FUNC_KERNEL) continue;
        lower_host_function(l, fn);
        LLVMValueRef function = declare_function(l, fn);
        LLVMSetLinkage(function, LLVMInternalLinkage);
        if (fn->is_optimised) {
            tune_for_host(l, fn);
            continue;
        }
        add_attribute(l, function, "optnone");
        add_attribute(l, function, "noinline");
        add_setting(l, function, "target-features", modest_features);
    }
}

/* Starts a function that C can call. Whatever had its name gets another. */
static void open_way_in(Packer *p, const char *name, LLVMTypeRef *types, int count) {
    Lowering *l = &p->l;
    LLVMValueRef namesake = LLVMGetNamedFunction(l->part->module, name);
    if (!namesake) namesake = LLVMGetNamedGlobal(l->part->module, name);
    if (namesake) LLVMSetValueName2(namesake, "", 0);
    l->function = LLVMAddFunction(l->part->module, name, LLVMFunctionType(l->i32, types, (unsigned)count, false));
    add_setting(l, l->function, "target-features", "+sse2");
    LLVMPositionBuilderAtEnd(l->b, new_block(l, "entry"));
}

/* Ends it with a call to a function of the runtime that takes only pointers. */
static void close_way_in(Packer *p, const char *callee, LLVMValueRef *args, int count) {
    Lowering *l = &p->l;
    LLVMTypeRef *types = NEW_ARRAY(p->arena, LLVMTypeRef, count);
    for (int i = 0; i < count; i++) types[i] = l->pointer;
    LLVMTypeRef type = LLVMFunctionType(l->i32, types, (unsigned)count, false);
    LLVMValueRef function = LLVMGetNamedFunction(l->part->module, callee);
    if (!function) function = LLVMAddFunction(l->part->module, callee, type);
    LLVMBuildRet(l->b, LLVMBuildCall2(l->b, type, function, args, (unsigned)count, ""));
}

static LLVMValueRef add_library(Packer *p, LLVMValueRef image, const Exports *exports) {
    Record record = record_of(p, &(AkcLibrary){0}, sizeof(AkcLibrary));
    FIELD(record, AkcLibrary, image) = image;
    FIELD(record, AkcLibrary, state_kinds) = add_string(p, exports->state_kinds);
    LLVMValueRef library = add_global(p, "library", as_struct(p, record));
    LLVMSetGlobalConstant(library, false);
    return library;
}

static LLVMValueRef add_export(Packer *p, const Export *function) {
    Record slots = {0};
    EACH (i, function->slots) {
        Record slot = record_of(p, &function->slots.items[i], sizeof(AkcSlot));
        FIELD(slot, AkcSlot, name) = add_string(p, function->slots.items[i].name);
        PUSH(p->arena, slots, as_struct(p, slot));
    }
    AkcExport facts = {.slot_count = function->slots.count,
                       .first_state = function->first_state,
                       .state_count = function->state_count,
                       .word_count = function->entry->body->params.count + function->entry->result_types.count};
    Record record = record_of(p, &facts, sizeof facts);
    FIELD(record, AkcExport, name) = add_string(p, function->symbol);
    FIELD(record, AkcExport, entry) = declare_function(&p->l, function->entry);
    FIELD(record, AkcExport, slots) = add_global(p, "slots", as_struct(p, slots));
    return add_global(p, "export", as_struct(p, record));
}

/* Any integer is taken as its whole register or stack slot, of which the runtime reads the low bytes. */
static LLVMTypeRef parameter_type(const Lowering *l, const AkcSlot *slot) {
    if (slot->kind != AKC_SLOT_NUMBER || slot->is_result) return l->pointer;
    if (slot->dtype == AKC_FLOAT32) return lower_type(l, TY_F32);
    return slot->dtype == AKC_FLOAT64 ? lower_type(l, TY_F64) : l->i64;
}

static void define_export(Packer *p, LLVMValueRef library, LLVMValueRef facts, const Export *function) {
    Lowering *l = &p->l;
    int count = function->slots.count;
    LLVMTypeRef *types = NEW_ARRAY(p->arena, LLVMTypeRef, count + 1);
    EACH (i, function->slots) types[i] = parameter_type(l, &function->slots.items[i]);
    types[count] = l->pointer;
    open_way_in(p, function->symbol, types, count + 1);
    LLVMValueRef addresses = stack_slot(l, LLVMArrayType2(l->pointer, (uint64_t)count + 1));
    for (int i = 0; i < count; i++) {
        LLVMValueRef given = LLVMGetParam(l->function, (unsigned)i);
        LLVMValueRef address = types[i] == l->pointer ? given : stack_slot(l, types[i]);
        if (address != given) LLVMBuildStore(l->b, given, address);
        LLVMBuildStore(l->b, address, word_address(l, addresses, i));
    }
    LLVMValueRef args[] = {library, facts, addresses, LLVMGetParam(l->function, (unsigned)count)};
    close_way_in(p, "akc_export_call", args, COUNT_OF(args));
}

/* Entries are found by name, so all are found before an export can take one's name. */
static void define_exports(Packer *p, LLVMValueRef image, const Exports *exports) {
    LLVMValueRef library = add_library(p, image, exports);
    LLVMValueRef *facts = NEW_ARRAY(p->arena, LLVMValueRef, exports->functions.count);
    EACH (i, exports->functions) facts[i] = add_export(p, &exports->functions.items[i]);
    EACH (i, exports->functions) define_export(p, library, facts[i], &exports->functions.items[i]);
}

Bytes cpu_object(Backend *backend, const ObjectPlan *plan) {
    Part *part = host_part(backend, true);
    Arena *arena = backend->module->arena;
    Packer packer = {lowering_new(backend, part, &host_target), arena, {.arena = arena}}, *p = &packer;
    lower_functions(p);
    LLVMValueRef image = add_image(p, plan);
    if (plan->exports) {
        define_exports(p, image, plan->exports);
    } else {
        open_way_in(p, "main", NULL, 0);
        close_way_in(p, "akc_image_main", &image, 1);
    }
    part_optimise(part);
    part_generate(part, LLVMObjectFile);
    part_check(backend, part);
    size_t size = LLVMGetBufferSize(part->output);
    return (Bytes){arena_copy(arena, LLVMGetBufferStart(part->output), size), size};
}

/* A program's own classes and their instances. This header is private to the front end. */
#ifndef AKC_FRONTEND_CLASSES_H
#define AKC_FRONTEND_CLASSES_H

#include "frontend/specialiser.h"

typedef struct {
    Name name;
    bool is_boxed; /* see objects.c */
} Attribute;

struct OwnClass {
    const Stmt *stmt;
    Frame *frame;                /* that ran the statement last, and has a variable for each member */
    NameList members;            /* the names that its body binds */
    bool derives_from_str;       /* beside Enum */
    VEC(Class *) mixins;         /* library classes that a decorator has added, which come before its base */
    VEC(Attribute *) attributes; /* those that its instances have been seen to get. They outlive a restart */
};

static inline bool is_object(const Term *term) {
    return term->kind == TERM_RECORD && term->class->own;
}

/* ---- scope.c */
NameList members_of_class(Specialiser *s, const Stmt *stmt);
/* The name of the variable that holds a member, in the scope of the class statement. */
Name member_variable(Specialiser *s, const Stmt *stmt, Name member);

/* ---- classes.c */
Term *define_class(Specialiser *s, const Stmt *stmt);
/* The class of an instance, of a named tuple with methods or of an IntEnum's member; else NULL. */
Class *own_class_of(Specialiser *s, const Term *term);
/* Looks in one class and its mixins, and not in its base. */
Term *own_member(Specialiser *s, const Class *class, Name name, bool sees_private);
/* Looks in a class and its bases, and binds what it finds to an object, which may be NULL. */
Term *bound_member(Specialiser *s, Class *class, Term *object, Name name);
void set_member(Specialiser *s, const Class *class, Name name, Term *value);

/* ---- objects.c */
/* Returns NULL unless the instance itself has the attribute. */
Term *object_attribute(Specialiser *s, Term *object, Name name);
void set_object_attribute(Specialiser *s, Term *object, Name name, Term *value);
Value *is_same_object(Specialiser *s, Term *a, Term *b);

extern const Intrinsic class_intrinsics[], object_intrinsics[];

#endif

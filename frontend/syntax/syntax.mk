# Generates the lexer and the parser. Objects built from frontend/syntax/ need $(SYNTAX_HEADER) first.
BUILD ?= build
RE2C ?= re2c
BISON ?= bison

SYNTAX_GENERATED := $(BUILD)/gen/lexer.c $(BUILD)/gen/parser.c
SYNTAX_HEADER := $(BUILD)/gen/parser.h

$(BUILD)/gen/lexer.c: frontend/lexer.re | $(SYNTAX_HEADER)
	@mkdir -p $(@D) && echo "  RE2C  $<"
	@$(RE2C) -W -Werror --no-generation-date -o $@ $<

# A pattern rule, so that every version of make knows that one run writes both files.
$(BUILD)/gen/%.c $(BUILD)/gen/%.h: frontend/%.y
	@mkdir -p $(@D) && echo "  BISON $<"
	@$(BISON) -Wall -Werror --defines=$(BUILD)/gen/$*.h -o $(BUILD)/gen/$*.c $<

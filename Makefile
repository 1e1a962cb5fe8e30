# Each target does its own set-up on Debian or Ubuntu, missing packages included.
.PHONY: all demo install install-sdk uninstall package test lint analyze clean configure installable everything lint-tools
.NOTPARALLEL:

PREFIX ?= $(HOME)/.local
prefix = $$(realpath -ms "$(patsubst ~/%,$(HOME)/%,$(PREFIX))")
export DESTDIR

all: configure
	cmake --build build --target loam

demo: all
	cmake --build build --target terraform-provider-files
	@examples/demo/run build

install: installable
	cmake --install build --strip --prefix "$(prefix)"

uninstall:
	packaging/uninstall "$(DESTDIR)$(prefix)"

package: installable
	@tools/install-packages packaging/packages.txt
	packaging/make-packages build build/packages

install-sdk: configure
	cmake --build build --target loam_sdk
	cmake --install build --component sdk --prefix "$(prefix)"

test: everything
	ctest --test-dir build --output-on-failure --parallel $$(nproc)

lint: lint-tools everything
	tools/lint

# The analyser skips included files, so it needs the build that has no unity batches.
analyze: lint-tools
	cmake --preset dev
	cmake --build build/dev --target loam
	tools/tidy build/dev '--checks=-*,clang-analyzer-*'

clean:
	rm -rf build

configure:
	@tools/install-packages tools/packages.txt
	@test -e build/build.ninja || cmake --preset release

installable: configure
	cmake --build build --target installable

everything: configure
	cmake --build build

lint-tools:
	@tools/install-packages tools/packages.txt tools/lint-packages.txt
	@tools/install-web-tools

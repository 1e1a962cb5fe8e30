loam_library(codegen USES project)

# The runtimes, which every SDK gets a copy of.
foreach(file python/runtime/loam/__init__.py python/runtime/loam/_blocks.py
             python/runtime/loam/_expressions.py python/runtime/loam/_values.py
             typescript/runtime/loam.ts typescript/runtime/loam/blocks.ts
             typescript/runtime/loam/expressions.ts typescript/runtime/loam/values.ts
             go/runtime/blocks.go go/runtime/collections.go go/runtime/record.go go/runtime/values.go)
  loam_embed(loam_codegen codegen/${file}.inc ${file})
endforeach()

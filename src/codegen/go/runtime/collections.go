package loam

import "strconv"

// List is a reference to a list, or to the instances that Count makes.
type List[T Ref] struct{ Expr }

// Set is a reference to a set.
type Set[T Ref] struct{ Expr }

// Map is a reference to a map, or to the instances that ForEach makes.
type Map[T Ref] struct{ Expr }

// Seq is a List or a Set. An argument that takes one takes the other too.
type Seq[T Ref] interface {
	Value
	ToList() List[T]
}

// These make each type an In.

func (List[T]) Fits(List[T]) {}
func (Set[T]) Fits(Set[T])   {}
func (Map[T]) Fits(Map[T])   {}

func (List[T]) constraint() string { return "list(" + constraintOf[T]() + ")" }
func (Set[T]) constraint() string  { return "set(" + constraintOf[T]() + ")" }
func (Map[T]) constraint() string  { return "map(" + constraintOf[T]() + ")" }

// ListOf is a list of references or objects.
func ListOf[T Ref](items ...In[T]) List[T] { return Cast[List[T]](items) }

// MapOf is a map of references or objects.
func MapOf[T Ref, V In[T]](items map[string]V) Map[T] { return Cast[Map[T]](items) }

// Strings is a list of texts.
func Strings(items ...string) List[String] { return Cast[List[String]](items) }

// StringMap is a map of texts.
func StringMap(items map[string]string) Map[String] { return Cast[Map[String]](items) }

// Items, sizes and conversions.

func (l List[T]) At(index Number) T { return operation[T]("index", l, index) }
func (l List[T]) Length() Number    { return Call[Number]("length", l) }
func (l List[T]) ToList() List[T]   { return l }
func (l List[T]) ToSet() Set[T]     { return Call[Set[T]]("toset", l) }
func (s Set[T]) Length() Number     { return Call[Number]("length", s) }
func (s Set[T]) ToList() List[T]    { return Call[List[T]]("tolist", s) }
func (m Map[T]) Get(key String) T   { return operation[T]("index", m, key) }
func (m Map[T]) Length() Number     { return Call[Number]("length", m) }
func (m Map[T]) Keys() List[String] { return Call[List[String]]("keys", m) }
func (m Map[T]) Values() List[T]    { return Call[List[T]]("values", m) }

var depth int

// nest numbers a loop by its depth, so that its names hide no outer ones and are stable.
func nest() (level string, leave func()) {
	depth++
	return strconv.Itoa(depth), func() { depth-- }
}

func loop[C, T Ref](kind string, source Value, body func(String, T) (result, keep any)) C {
	level, leave := nest()
	defer leave()
	key, item := "key_"+level, "item_"+level
	result, keep := body(operation[String]("name", key), operation[T]("name", item))
	return operation[C](kind, key, item, source, result, keep)
}

// Transform is the list of what change gives for each item.
func Transform[T, R Ref, V In[R]](items Seq[T], change func(T) V) List[R] {
	return loop[List[R]]("for", items, func(_ String, item T) (any, any) { return change(item), true })
}

// Filter is the list of the items that keep holds for.
func Filter[T Ref](items Seq[T], keep func(T) Bool) List[T] {
	return loop[List[T]]("for", items, func(_ String, item T) (any, any) { return item, keep(item) })
}

// TransformMap has the same keys, each with what change gives for the key and its value.
func TransformMap[T, R Ref, V In[R]](items Map[T], change func(String, T) V) Map[R] {
	return loop[Map[R]]("for_map", items, func(k String, v T) (any, any) { return change(k, v), true })
}

// FilterMap has the entries that keep holds for.
func FilterMap[T Ref](items Map[T], keep func(String, T) Bool) Map[T] {
	return loop[Map[T]]("for_map", items, func(k String, v T) (any, any) { return v, keep(k, v) })
}

// Block is embedded in the struct of a block. A field that is not set is left out.
type Block struct {
	repeated any // Stands for the whole struct, if Dynamic made it.
}

func (b Block) block() Block     { return b }
func (b *Block) repeat(node any) { b.repeated = node }

// Object is embedded in the struct of an object. A field that is not set is null.
type Object struct{}

func (Object) object() {}

type repeatable[B any] interface {
	*B
	repeat(any)
}

func dynamic[T Ref, B any, P repeatable[B]](items Value, block func(String, T) B) []B {
	level, leave := nest()
	defer leave()
	name := "each_" + level
	content := block(operation[String]("name", name, "key"), operation[T]("name", name, "value"))
	blocks := make([]B, 1)
	P(&blocks[0]).repeat(map[string]any{"dynamic": encode([]any{name, items, content})})
	return blocks
}

// Dynamic stands for a block for each item. Other blocks may be appended to it.
func Dynamic[T Ref, B any, P repeatable[B]](items Seq[T], block func(T) B) []B {
	return dynamic[T, B, P](items, func(_ String, item T) B { return block(item) })
}

// DynamicMap stands for a block for each key and value.
func DynamicMap[T Ref, B any, P repeatable[B]](items Map[T], block func(String, T) B) []B {
	return dynamic[T, B, P](items, block)
}

package loam

import "reflect"

// Condition is something that must hold, and what to say if it does not.
type Condition struct {
	Object
	Condition    Bool   `loam:"condition"`
	ErrorMessage String `loam:"error_message"`
}

// Provider is a provider's configuration. One with an alias is chosen through Options.
type Provider struct{ address string }

// Options are the meta-arguments of a resource. Callbacks get the resource itself.
type Options[R Ref] struct {
	Provider            Provider
	DependsOn           []Value
	Enabled             Bool
	CreateBeforeDestroy bool
	PreventDestroy      bool
	IgnoreChanges       func(self R) []Value
	IgnoreAllChanges    bool
	ReplaceTriggeredBy  []Value
	Preconditions       []Condition
	Postconditions      func(self R) []Condition
}

// ModuleOptions are the meta-arguments of a module call.
type ModuleOptions struct {
	Providers map[string]Provider // By the names inside the module.
	DependsOn []Value
	Enabled   Bool
}

// VariableOptions describe an input variable. It is required unless it has a Default.
type VariableOptions[T Ref] struct {
	Default     In[T]
	Description string
	Sensitive   bool
	Ephemeral   bool
	NotNullable bool
	Validations func(value T) []Condition
}

// SecretOptions describe a secret. An ephemeral one stays out of saved plans.
type SecretOptions struct{ Ephemeral bool }

// OutputOptions describe an output. One that holds a secret must be Sensitive.
type OutputOptions struct {
	Description   string
	Sensitive     bool
	DependsOn     []Value
	Preconditions []Condition
}

// RemovedOptions say what becomes of a removed object.
type RemovedOptions struct{ Destroy bool }

func atMostOne[O any](options []O) (only O) {
	if len(options) > 1 {
		fail("give all options in one struct")
	}
	if len(options) == 1 {
		only = options[0]
	}
	return only
}

func declare(block string, labels []string, args any, meta entry) {
	arguments := encodeFields(reflect.ValueOf(args), false)
	record(entry{"block": block, "labels": labels, "arguments": arguments}, meta)
}

// DeclareProvider is for generated code.
func DeclareProvider(name, alias string, args any) Provider {
	declare("provider", []string{name}, args, entry{"alias": alias})
	if alias != "" {
		name += "." + alias
	}
	return Provider{name}
}

// DeclareResource is for generated code.
func DeclareResource[R Ref](block, kind, provider, name string, args any, options []Options[R]) R {
	given := atMostOne(options)
	if given.Provider.address != "" {
		provider = given.Provider.address
	}
	meta := entry{
		"provider":              provider,
		"depends_on":            given.DependsOn,
		"enabled":               given.Enabled,
		"create_before_destroy": given.CreateBeforeDestroy,
		"prevent_destroy":       given.PreventDestroy,
		"replace_triggered_by":  given.ReplaceTriggeredBy,
		"precondition":          given.Preconditions,
	}
	self := operation[R]("name", "self")
	if given.IgnoreAllChanges {
		meta["ignore_changes"] = "all"
	} else if given.IgnoreChanges != nil {
		meta["ignore_changes"] = given.IgnoreChanges(self)
	}
	if given.Postconditions != nil {
		meta["postcondition"] = given.Postconditions(self)
	}
	declare(block, []string{kind, name}, args, meta)
	if block == "resource" {
		return operation[R]("name", kind, name)
	}
	return operation[R]("name", block, kind, name)
}

// DeclareModule is for generated code.
func DeclareModule[R Ref](source, version, name string, args any, options []ModuleOptions) R {
	given := atMostOne(options)
	meta := entry{
		"source":     source,
		"version":    version,
		"depends_on": given.DependsOn,
		"enabled":    given.Enabled,
	}
	if len(given.Providers) > 0 {
		passed := entry{}
		for inner, outer := range given.Providers {
			passed[inner] = outer.address
		}
		meta["providers"] = passed
	}
	declare("module", []string{name}, args, meta)
	return operation[R]("name", "module", name)
}

// repetition numbers a call of Count or ForEach, which tells whose index or key a block uses.
type repetition int

var lastRepetition repetition

func newRepetition() repetition {
	lastRepetition++
	return lastRepetition
}

func nameIn[T Ref](r repetition, words ...string) T {
	return wrap[T](entry{"name": words, "repetition": r})
}

func repeat[C Ref](r repetition, declared Value, argument string, over any) C {
	record(entry{"repeat": encode(declared), "repetition": r}, entry{argument: Cast[Untyped](over)})
	return Cast[C](declared)
}

// Count repeats the one block that declare makes and returns.
func Count[D Ref](times Number, declare func(index Number) D) List[D] {
	r := newRepetition()
	return repeat[List[D]](r, declare(nameIn[Number](r, "count", "index")), "count", times)
}

// ForEach repeats the one block that declare makes and returns, for each key and value.
func ForEach[T, D Ref](items Map[T], declare func(key String, value T) D) Map[D] {
	r := newRepetition()
	key, value := nameIn[String](r, "each", "key"), nameIn[T](r, "each", "value")
	return repeat[Map[D]](r, declare(key, value), "for_each", items)
}

// ForEachKey repeats the one block that declare makes and returns, for each string.
func ForEachKey[D Ref](keys Seq[String], declare func(key String) D) Map[D] {
	r := newRepetition()
	key := nameIn[String](r, "each", "key")
	return repeat[Map[D]](r, declare(key), "for_each", Call[Untyped]("toset", keys))
}

// Variable declares an input variable, such as Variable[List[String]]("zones").
func Variable[T Ref](name string, options ...VariableOptions[T]) T {
	given := atMostOne(options)
	ref := operation[T]("name", "var", name)
	meta := entry{
		"type":        constraintOf[T](),
		"default":     given.Default,
		"description": given.Description,
		"sensitive":   given.Sensitive,
		"ephemeral":   given.Ephemeral,
	}
	if given.NotNullable {
		meta["nullable"] = False
	}
	if given.Validations != nil {
		meta["validation"] = given.Validations(ref)
	}
	record(entry{"block": "variable", "labels": []string{name}}, meta)
	return ref
}

// Secret hands Loam a secret as the value of a sensitive variable, so that no file holds it.
func Secret(name, value string, options ...SecretOptions) String {
	meta := entry{"type": "string", "sensitive": true, "ephemeral": atMostOne(options).Ephemeral}
	record(entry{"block": "variable", "labels": []string{name}, "secret": unicodeText(value)}, meta)
	return operation[String]("name", "var", name)
}

// Local declares a local value, which .tf files can use too.
func Local[T Ref](name string, value In[T]) T {
	record(entry{"block": "locals", "arguments": entry{name: encode(value)}}, nil)
	return operation[T]("name", "local", name)
}

// Output declares an output. The value may be a reference, or maps and slices that hold some.
func Output(name string, value any, options ...OutputOptions) {
	given := atMostOne(options)
	arguments := entry{"value": encode(value)}
	record(entry{"block": "output", "labels": []string{name}, "arguments": arguments}, entry{
		"description":  given.Description,
		"sensitive":    given.Sensitive,
		"depends_on":   given.DependsOn,
		"precondition": given.Preconditions,
	})
}

// Address is an address as text, for Import and Moved.
func Address(text string) Value { return Str(text) }

// Import adopts an existing object as a resource, an instance of one, or an Address.
func Import(to Value, id String) {
	record(entry{"block": "import", "arguments": entry{"id": encode(id)}}, entry{"to": to})
}

// Moved says that what the state knows by the address from is now to.
func Moved(from string, to Value) {
	record(entry{"block": "moved"}, entry{"from": from, "to": to})
}

// Removed forgets what the program no longer declares, and by default leaves the object alone.
func Removed(address string, options ...RemovedOptions) {
	destroy := Truth(atMostOne(options).Destroy)
	record(entry{"block": "removed"}, entry{"from": address, "destroy": destroy})
}

// Settings files for some services, and an index of them.
// Run: loam init && loam apply
package main

import (
	"example.com/infra/sdk/fn"
	"example.com/infra/sdk/loam"
	"example.com/infra/sdk/local/localfile"
	"example.com/infra/sdk/modules/service"
	"example.com/infra/sdk/random/randominteger"
	"example.com/infra/sdk/random/randompassword"
)

func main() {
	firstPort := randominteger.New("first_port", randominteger.Args{
		Min: loam.Num(20000),
		Max: loam.Num(30000),
	})

	urls := map[string]loam.String{}
	for i, name := range []string{"billing", "search"} {
		token := randompassword.New(name, randompassword.Args{Length: loam.Num(32), Special: loam.False})
		urls[name] = service.New(name, service.Args{
			Name:     loam.Str(name),
			Listener: service.Listener{Port: firstPort.Result().Plus(loam.Num(i))},
			Token:    token.Result(),
		}).Url()
	}

	index := localfile.New("index", localfile.Args{
		Filename: loam.Str("out/index.yaml"),
		Content:  fn.Yamlencode(urls),
	})
	loam.Output("index", index.Filename())
	loam.Output("urls", urls)
}

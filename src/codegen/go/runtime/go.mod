module loam.local/sdk/loam

go 1.22
